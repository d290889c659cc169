"""Uses what a bag has over a camera: its next frames are already there."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from lpart_ros.arrays import Pixels
from lpart_ros.background import batches_ahead
from lpart_ros.errors import InputError
from lpart_ros.messages.types import Message
from lpart_ros.sensors.images import FrameDecoder
from lpart_ros.stream.feeds import Prefetched
from lpart_ros.stream.sampler import Sampler

BATCH = 16


def prefetch(
    messages: Iterable[Message], decoder: FrameDecoder, sampler: Sampler
) -> Iterator[Message]:
    """Yield the messages with their frames encoded.

    One thread decodes and one encodes, in batches, while the caller learns from those before.
    """

    def decode(message: Message) -> tuple[Message, Pixels | None]:
        if message.is_sensed:
            with suppress(InputError):  # The pipeline refuses it in its turn.
                return message, sampler.encoder.input.prepare(decoder(message.content))
        return message, None

    def encode(batch: list[tuple[Message, Pixels | None]]) -> Iterator[Message]:
        embeddings = iter(sampler.watch([picture for _, picture in batch if picture is not None]))
        for message, picture in batch:
            if picture is None:
                yield message
            else:
                yield replace(message, content=Prefetched(message.content, next(embeddings)))

    encoded = chain.from_iterable(map(encode, batches_ahead(map(decode, messages), BATCH)))
    return chain.from_iterable(batches_ahead(encoded, BATCH))
