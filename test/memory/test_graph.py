"""What the concept graph does beyond the protocol."""

import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lpart_ros.errors import InputError
from lpart_ros.memory import NOTHING, ConceptGraph
from lpart_ros.memory.graph.diffusion import DiffusionGraph
from lpart_ros.memory.graph.exemplars import Exemplar, Exemplars
from lpart_ros.memory.graph.nodes import Nodes
from lpart_ros.memory.graph.ridge import RIDGE, KernelRidge
from lpart_ros.settings import GraphSettings

LENGTH = 48


class World:
    """Things as clouds of vectors."""

    def __init__(self, seed=0, things=6):
        self.rng = np.random.default_rng(seed)
        self.centres = self.rng.normal(size=(things, LENGTH))

    def views(self, thing, count, spread=0.4):
        return self.centres[thing] + self.rng.normal(0, spread, (count, LENGTH))

    def stream(self, count=600):
        return self.views(self.rng.integers(len(self.centres), size=count), count)

    def pan(self, start, end, count):
        angles = np.linspace(0, np.pi / 2, count)[:, None]
        return np.cos(angles) * self.centres[start] + np.sin(angles) * self.centres[end]


def share(memory, xs, label, certain=True):
    return np.mean([p.label == label and p.certain >= certain for p in memory.predict_many(xs)])


def test_one_label_names_all_sides_of_a_thing_that_turns():
    world = World(things=12)
    world.centres[[1, 3]] = 0.5 * world.centres[[2, 0]] + world.centres[[1, 3]]  # Backs mislead.
    videos = [world.pan(2 * thing, 2 * thing + 1, 60) for thing in range(6)]

    def accuracy(**changes):
        memory = ConceptGraph(**changes)
        for thing, video in enumerate(videos):
            memory.learn_many(video, [str(thing)] + [None] * 59)
        return np.mean([share(memory, videos[n], str(n), certain=False) for n in (0, 1)])

    assert accuracy() == 1
    assert accuracy(diffusion=0) < 0.9


@pytest.mark.parametrize("seed", range(3))
def test_a_label_counts_from_the_next_sample_on(seed):
    world, memory = World(seed), ConceptGraph()
    memory.learn_many(world.stream(1500))
    for thing in range(6):
        memory.teach(world.views(thing, 1)[0], f"thing {thing}")
        assert share(memory, world.views(thing, 50), f"thing {thing}") > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_a_scene_that_was_watched_for_long_is_not_taken_for_the_only_class(seed):
    world, memory = World(seed), ConceptGraph()
    memory.learn_many(world.views(0, 100, 0.1), [None] * 99 + ["mug"], np.arange(100) / 30)
    assert share(memory, world.views(0, 50, 0.1), "mug") == 1
    assert share(memory, world.views(1, 50, 0.1), "mug") == 0
    memory.learn_many(world.pan(0, 1, 90), None, np.arange(100, 190) / 30)
    memory.learn_many(world.views(1, 30_000, 0.1), None, np.arange(190, 30_190) / 30)
    assert share(memory, world.views(1, 50, 0.1), "mug") == 0
    assert share(memory, world.views(0, 50, 0.1), "mug") == 1
    assert len(memory) < 300


@pytest.mark.parametrize("seed", range(3))
def test_a_thing_that_has_only_just_appeared_is_known_from_its_label_on(seed):
    world, memory = World(seed), ConceptGraph()
    memory.learn_many(world.stream(20_000), ["old"] + [None] * 19_999)
    world.centres[0] = world.rng.normal(size=LENGTH)
    memory.learn_many(world.views(0, 5, 0.1), [None] * 4 + ["new"])
    for _ in range(5):
        assert share(memory, world.views(0, 20, 0.1), "new") == 1
        memory.learn_many(world.views(0, 30, 0.1))
    assert share(memory, world.views(np.arange(100) % 5 + 1, 100), "new") == 0


def test_one_wild_vector_does_not_make_all_others_alike():
    world, memory = World(), ConceptGraph()
    memory.learn_many(np.vstack([world.stream(100), np.full(LENGTH, 1e4), world.stream()]))
    memory.teach(world.centres[0], "mug")
    assert [p.certain for p in memory.predict_many(world.centres)] == [True] + [False] * 5


def test_one_wrong_label_does_not_win():
    world, memory = World(), ConceptGraph()
    memory.learn_many(world.stream())
    for x in world.views(0, 4):
        memory.teach(x, "mug")
    memory.teach(world.views(1, 1)[0], "pen")
    memory.teach(slip := world.views(0, 1)[0], "pen")
    assert share(memory, world.views(0, 100), "mug", certain=False) == 1
    assert share(memory, [slip], "pen") == 0


def test_nothing_corrects_a_false_alarm():
    world, memory = World(), ConceptGraph()
    world.centres[1] = world.centres[0] + world.rng.normal(0, 0.3, LENGTH)
    memory.learn_many(world.stream())
    for x in world.views(0, 3, 0.2):
        memory.teach(x, "mug")
    assert share(memory, world.views(1, 50, 0.1), "mug") > 0.9
    memory.teach(world.views(1, 1, 0.1)[0], NOTHING)
    assert share(memory, world.views(1, 50, 0.1), "mug") < 0.1
    assert share(memory, world.views(0, 50, 0.1), "mug", certain=False) == 1


def test_the_thresholds_for_certain_are_settings():
    world = World()
    xs, labels = np.vstack([world.stream(), world.views(0, 1)]), [None] * 600 + ["mug"]
    for changes, expected in ({}, 1), ({"min_confidence": 1}, 0), ({"max_novelty": 0}, 0):
        memory = ConceptGraph(**changes)
        memory.learn_many(xs, labels)
        assert share(memory, world.views(0, 20, 0.2), "mug") == expected


def links(xs, stamps, sources="a"):
    nodes = Nodes(500, LENGTH)
    for number, (x, stamp) in enumerate(zip(xs.astype(np.float32), stamps, strict=True)):
        nodes.learn(x, stamp, sources[number % len(sources)])
        nodes.measure()
    later, slot = np.nonzero(nodes.links >= 0)
    return nodes.means[later], nodes.means[nodes.links[later, slot]]


def test_time_links_only_a_continuous_stream():
    world, ticks = World(), np.arange(200) / 30
    video = np.vstack([world.pan(0, 1, 100), world.pan(2, 3, 100)])
    later, before = links(video, ticks)
    assert len(later) > 5
    assert np.linalg.norm(later - before, axis=1).max() < 4  # The cut is 10 long.
    assert len(links(video, ticks * 60)[0]) == 0
    assert len(links(world.stream(200), ticks)[0]) == 0
    two_cameras = video.reshape(2, 100, -1).swapaxes(0, 1).reshape(200, -1)
    assert len(links(two_cameras, ticks)[0]) == 0
    assert len(links(two_cameras, ticks, "ab")[0]) > 5


def test_a_full_memory_still_learns_new_things_and_keeps_every_class():
    world, memory = World(things=16), ConceptGraph(nodes=64, exemplars=16)
    for thing in range(16):
        memory.learn_many(world.views(thing, 300), [str(thing), None, None] * 100)
    assert len(memory) == 64
    assert [p.label for p in memory.predict_many(world.centres)] == list(map(str, range(16)))
    with pytest.raises(InputError, match="at most 16 classes"):
        memory.teach(world.centres[0], "one more")


@given(labels=st.lists(st.sampled_from("abcd"), min_size=1, max_size=40))
def test_merged_exemplars_keep_each_class_mean(labels):
    xs, kept = np.random.default_rng(0).normal(size=(len(labels), 3)), Exemplars(4)
    for x, label in zip(xs, labels, strict=True):
        kept.add(Exemplar(x, label, ("",)))
    assert len(list(kept)) == min(len(labels), 4)
    for label, members in kept.classes.items():
        total = sum(member.count * member.x for member in members)
        assert total == pytest.approx(xs[np.array(labels) == label].sum(0))


@settings(max_examples=15)
@given(seed=st.integers(0, 99), cut=st.integers(0, 30))
def test_the_ridge_is_kernel_ridge_regression_however_it_was_built(seed, cut):
    world, chosen = World(seed), GraphSettings(balance=0)
    means = world.stream(80).astype(np.float32)
    graph = DiffusionGraph.fit(means, np.full((80, 1), -1), chosen)
    taught = [Exemplar(x, "abc"[n % 3], (str(n // 6),)) for n, x in enumerate(means[:30])]
    ridge = KernelRidge(graph, taught[:cut], chosen)
    for exemplar in taught[cut:]:
        ridge.extend([exemplar])

    evidence, targets = ridge.evidence(means), np.eye(3)[np.arange(30) % 3]
    kernel = ridge._kernel(evidence.similarity, evidence.connection)

    def fitted(rows):
        system = kernel[rows][:, rows] + RIDGE * np.eye(len(rows))
        return kernel[:, rows] @ np.linalg.solve(system, targets[rows])

    assert evidence.votes == pytest.approx(fitted(np.arange(30)), abs=1e-3)
    assert ridge.held_out()[0][:6] == pytest.approx(fitted(np.arange(6, 30))[:6], abs=1e-3)


def test_the_answers_do_not_depend_on_how_long_a_fit_takes(monkeypatch):
    def confidences():
        memory, answers = ConceptGraph(), []
        for number, x in enumerate(World().stream(60)):
            answers.append(memory.predict_one(x).confidence)
            memory.learn_one(x, None if number % 7 else str(number % 3))
        return answers

    quick, fit = confidences(), DiffusionGraph.fit
    monkeypatch.setattr(
        DiffusionGraph, "fit", lambda *arguments: time.sleep(0.03) or fit(*arguments)
    )
    assert confidences() == quick


def test_a_label_has_most_influence_in_a_large_unnamed_group():
    world, memory = World(things=2), ConceptGraph()
    memory.learn_many(world.stream())
    memory.teach(world.centres[0], "mug")
    named, unnamed, stray = map(memory.influence, [*world.centres, world.rng.normal(size=LENGTH)])
    assert unnamed > 3 * max(named, stray)
