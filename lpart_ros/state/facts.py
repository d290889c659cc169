"""What a state says of the encoder and the memory that it was learnt with."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, replace

from lpart_ros.encoders import Encoder, EncoderSpec
from lpart_ros.recognition.choice import calibration_for
from lpart_ros.settings import BackboneSettings, Settings

ESSENTIAL = ("encoder", "memory")
"""A snapshot serves only a learner that has the same of these."""
CHOICES = "encoder_settings"
"""The settings that decide a backbone's identity, where the user has changed them."""


def describe(encoder: Encoder, settings: Settings) -> dict[str, str]:
    """Return the facts of a learner."""
    chosen = {
        f"trunk.{name}": value
        for name in (("width", "height") if encoder.input.kind == "image" else ("window",))
        if (value := getattr(settings.trunk, name)) != getattr(BackboneSettings(), name)
    }
    spec = replace(encoder.spec, calibration=calibration_for(encoder, settings))
    return {
        "kind": encoder.input.kind,
        "encoder": encoder.identity,
        "encoder_name": settings.encoder,
        "encoder_spec": json.dumps(asdict(spec)),
        CHOICES: json.dumps(chosen),
        "memory": settings.memory,
    }


def spec_of(facts: Mapping[str, str]) -> EncoderSpec:
    """Return a state's encoder. Until a learner has opened it, an older state has only its hash."""
    if "encoder_spec" in facts:
        return EncoderSpec(**json.loads(facts["encoder_spec"]))
    return EncoderSpec(facts["kind"], facts["encoder"])


def fits(state: Mapping[str, str], learner: Mapping[str, str]) -> bool:
    """Return whether a state is new, or was learnt with the learner's encoder and memory."""
    return all(state.get(name, learner[name]) == learner[name] for name in ESSENTIAL)


def is_upgrade(state: Mapping[str, str], learner: Mapping[str, str]) -> bool:
    """Return whether the user asks for the same hub model as before, whatever that is now."""
    asked = "kind", "encoder_name", CHOICES, "memory"
    is_same = all(state.get(name) == learner[name] for name in asked)
    return is_same and bool(spec_of(learner).revision)


def in_words(facts: Mapping[str, str]) -> str:
    """Name an encoder and a memory."""
    return (
        f"the {facts['kind']} encoder {facts['encoder']} ({facts['encoder_name']}) and the "
        f"memory {facts['memory']}"
    )
