"""After any corrections and mishaps, a learner answers as if it was taught only what is left."""

import shutil
from collections.abc import Callable
from contextlib import closing, nullcontext
from dataclasses import dataclass
from functools import cache
from itertools import count

import numpy as np
import pytest

from lpart_ros.errors import InputError
from lpart_ros.learner import Learner
from lpart_ros.recognition.media import Frame
from lpart_ros.recognition.pictures.recognition import PictureRecognition
from lpart_ros.recognition.records import Capture
from lpart_ros.settings import Settings
from lpart_ros.state import LabelStore
from lpart_ros.state.facts import describe
from lpart_ros.state.merging import merge
from lpart_ros.state.relearning import relearn
from lpart_ros.stream.feeds import Observation
from lpart_ros.stream.sampler import Sampler
from support.inputs import COLOURS
from support.tabletop import BACKGROUNDS, FIRST, LATER, tabletop
from support.toy import ROOMS, ToyEncoder, ToyRecognition, scene
from support.watching import DEFAULT, backbone

NAMES = ["mug", "pen", "$array", "hall"]


@dataclass
class World:
    """A recognition to try, and the frames to try it on. Another is one more in `WORLDS`."""

    encoder: object
    settings: Settings
    recognition: Callable
    """Takes the encoder and the settings."""
    lessons: list
    """Each is a frame, a box or None, and later (frame, box) views of the same thing."""
    exam: list
    steps: int = 40

    def build(self):
        return self.recognition(self.encoder, self.settings)

    def open(self, folder=None):
        return Learner(self.encoder, self.settings, folder, recognition=self.build())

    def teach(self, learner, lesson, name, stamp):
        (frame, box, _), sampler = self.lessons[lesson], Sampler(self.encoder)
        observation = Observation(stamp, stamp, "", 0, None)
        samples = sampler.cut(observation, frame, [box]) if box else [sampler.encode(frame, stamp)]
        return learner.teach(samples, name, [Capture("named", stamp, Frame.of(frame), box)])

    def follow(self, learner, label_id, lesson):
        if views := self.lessons[lesson][2]:
            captures = [Capture("followed", 0, Frame.of(frame), box) for frame, box in views]
            learner.extend(label_id, captures)

    def answers(self, learner):
        samples = (Sampler(self.encoder).encode(frame, 0) for frame in self.exam)
        return [answer.certain and answer.label for answer in map(learner.predict, samples)]


def toy_world(memory):
    lessons = [(*scene(room), []) for room in ROOMS]
    for thing, other in zip(COLOURS, [*COLOURS][::-1], strict=True):
        frame, box = scene("day", thing)
        lessons.append((frame, box, [scene("night", other)]))
    exam = [scene(room, thing, 3)[0] for room in ROOMS for thing in (None, *COLOURS)]
    return World(ToyEncoder(), Settings(memory=memory), ToyRecognition, lessons, exam)


def picture_world():
    lessons = [(BACKGROUNDS[1], None, [])]
    for thing, box in FIRST[1].items():
        lessons.append((FIRST[0], box, [(LATER[0], LATER[1][thing])]))
    lessons.append((tabletop(3, ball=(250, 200))[0], None, []))
    exam = [BACKGROUNDS[1], *(tabletop(3, **{thing: (300, 150)})[0] for thing in FIRST[1])]
    return World(backbone(), DEFAULT, PictureRecognition, lessons, exam, steps=12)


WORLDS = {memory: cache(lambda m=memory: toy_world(m)) for memory in ("graph", "lpart", "glart")}
WORLDS["pictures"] = cache(picture_world)


class Story:
    """Does things to a learner, and keeps its own account of the labels that should be left."""

    def __init__(self, world, root, seed):
        self.world, self.rng = world, np.random.default_rng(seed)
        self.folders, self.stamps = (root / str(number) for number in count()), count(1)
        self.learner = world.open(next(self.folders))
        self.lessons, self.followed = {}, set()
        self.names, self.past, self.future = {}, [], []

    def pick(self, items):
        return list(items)[self.rng.integers(len(items))]

    def change(self, names):
        if names != self.names:
            self.past, self.names, self.future = [*self.past, self.names], names, []

    def lesson(self, learner):
        lesson, name = self.pick(range(len(self.world.lessons))), self.pick(NAMES)
        label_id = self.world.teach(learner, lesson, name, next(self.stamps))
        self.lessons[label_id] = lesson
        return {label_id: name}

    def teach(self):
        self.change(self.names | self.lesson(self.learner))

    def extend(self):
        if (label_id := self.pick(self.names)) not in self.followed:
            self.world.follow(self.learner, label_id, self.lessons[label_id])
            self.followed.add(label_id)

    def remove(self):
        gone = self.pick(self.names)
        self.learner.correct(lambda store: store.remove(gone))
        self.change({i: name for i, name in self.names.items() if i != gone})

    def forget(self):
        gone = self.pick(self.names.values())
        self.learner.correct(lambda store: store.forget(gone))
        self.change({i: name for i, name in self.names.items() if name != gone})

    def rename(self):
        old, new = self.pick(self.names.values()), self.pick(NAMES)
        self.learner.correct(lambda store: store.rename(old, new))
        self.change({i: new if name == old else name for i, name in self.names.items()})

    def undo(self):
        self.walk(LabelStore.undo, self.past, self.future)

    def redo(self):
        self.walk(LabelStore.redo, self.future, self.past)

    def walk(self, verb, source, target):
        with nullcontext() if source else pytest.raises(InputError, match="no change to"):
            self.learner.correct(verb)
            target.append(self.names)
            self.names = source.pop()

    def save(self):
        self.learner.save()

    def power_cut(self):
        self.reopen(shutil.copytree(self.learner.store.folder, next(self.folders)))

    def relearn(self):
        self.learner.close()
        world, folder = self.world, self.learner.store.folder
        with closing(LabelStore(folder, write=True)) as store:
            relearn(store, world.encoder, describe(world.encoder, world.settings))
        self.learner = world.open(folder)

    def merge(self):
        with closing(self.world.open(next(self.folders))) as other:
            self.names = self.names | self.lesson(other) | self.lesson(other)
            if self.rng.integers(2):
                other.save()
            stores, folder = [self.learner.store, other.store], next(self.folders)
            self.rng.shuffle(stores)
            merge(*stores, folder, self.world.settings, self.world.build)
        self.reopen(folder)
        # In a merged state, undo removes the labels one by one.
        labels = [(i, self.names[i]) for i in self.lessons if i in self.names]
        self.past, self.future = [dict(labels[:end]) for end in range(len(labels))], []

    def reopen(self, folder):
        self.learner.close()
        self.learner = self.world.open(folder)

    def check(self):
        assert {label.id: label.name for label in self.learner.labels.values()} == self.names
        with closing(self.world.open()) as plain:
            for stamp, label_id in enumerate(i for i in self.lessons if i in self.names):
                new_id = self.world.teach(
                    plain, self.lessons[label_id], self.names[label_id], stamp
                )
                if label_id in self.followed:
                    self.world.follow(plain, new_id, self.lessons[label_id])
            assert self.world.answers(self.learner) == self.world.answers(plain)


VERBS = [*["teach"] * 5, *["undo", "redo", "save", "power_cut"] * 2, "relearn", "merge"]
WITH_LABELS = ["extend", "remove", "forget", "rename", "rename"]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", WORLDS)
def test_the_answers_are_those_of_the_surviving_labels(tmp_path, name, seed):
    story = Story(world := WORLDS[name](), tmp_path, seed)
    for _ in range(world.steps):
        print(verb := story.pick(VERBS + WITH_LABELS * bool(story.names)))
        getattr(story, verb)()
        story.check()
    story.learner.close()
