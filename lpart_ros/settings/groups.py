"""Every setting, declared once. ROS parameters, checks and the docs' table come from here."""

from __future__ import annotations

from dataclasses import dataclass

from lpart_ros.settings.declaration import Group, setting

ORDERS = ("shuffled", "by-class", "episodes")
AUDIO_FORMATS = (
    *("auto", "mp3", "S8", "U8"),
    *(
        name + order
        for name in ("S16", "U16", "S24", "S24_32", "S32", "F32", "F64")
        for order in ("LE", "BE")
    ),
)
ARLET = "arlet"
"""The `encoder` that is trained from the stream."""
TEMPORARY = "temporary"
"""The `state_dir` that ends with its node."""
PRETRAINED = "pretrained"
"""The `encoder` that is DINOv2 for images and Whisper for sound."""


@dataclass(frozen=True)
class ArtSettings(Group):
    """Label propagation and uncertainty, which the ART memories share."""

    propagation_rate: float = setting(
        0.3, "δ: the neighbours' share in the density of a node with no label.", (0, 1)
    )
    discount: float = setting(
        10.0, "C: one label weighs this many propagated densities.", (1, 1000)
    )
    sensitivity: float = setting(2.0, "k: how fast `scarcity` falls as labels add up.", (1e-3, 100))
    max_entropy: float = setting(
        0.35, "The highest `entropy` that is `certain`.", (0, 100), live=True
    )
    max_scarcity: float = setting(
        0.1,
        "The highest `scarcity` that is `certain`. 0.1 asks for a real label.",
        (0, 1),
        live=True,
    )
    max_nodes: int = setting(30_000, "Past this, old nodes give way; no class does.", (16, 10**7))


@dataclass(frozen=True)
class LpartSettings(ArtSettings):
    """Fuzzy ART's boxes."""

    vigilance: float = setting(0.94, "ρ: a box's mean side stays under 1 − ρ.", (0, 1))
    choice: float = setting(0.001, "α: the larger, the more a small box is preferred.", (1e-6, 1e3))
    learning_rate: float = setting(0.002, "β: how far the winner grows towards a sample.", (0, 1))


@dataclass(frozen=True)
class GlartSettings(ArtSettings):
    """Gaussian ART's clusters."""

    vigilance: float = setting(
        0.6, "ρ: a node matches while exp(−½ mean z²) is at least this.", (1e-9, 1)
    )
    initial_deviation: float = setting(0.1, "γ: a new node's standard deviation.", (1e-6, 1e6))
    deviation_floor: float = setting(
        0.5, "The least standard deviation, as a share of γ.", (1e-3, 1)
    )
    max_count: int = setting(
        2**23, "Where n stops rising. A low one lets a node follow change.", (1, 2**23)
    )


@dataclass(frozen=True)
class GraphSettings(Group):
    """The concept graph. The last four switch its parts off; none needs tuning."""

    min_confidence: float = setting(
        0.8, "The lowest `confidence` that is `certain`.", (0, 1), live=True
    )
    max_novelty: float = setting(0.5, "The highest `novelty` that is `certain`.", (0, 1), live=True)
    nodes: int = setting(2000, "The most nodes. A refit takes time as its cube.", (16, 8000))
    exemplars: int = setting(2000, "The most labelled samples; more are merged.", (16, 8000))
    diffusion: float = setting(1.0, "How much labels spread along the graph.", (0, 1))
    time_weight: float = setting(10.0, "The weight of a link between two frames.", (0, 1000))
    learn_metric: bool = setting(True, "Discount the ways in which neighbours differ.")
    balance: float = setting(0.6, "How much a class with many labels is held back.", (0, 1))


@dataclass(frozen=True)
class BackboneSettings(Group):
    """How a pretrained model is run."""

    width: int = setting(182, "A frame is squeezed to this width, in whole patches.", (32, 1024))
    height: int = setting(140, "And to this height. Nothing is cropped.", (32, 1024))
    window: float = setting(1.0, "Seconds of sound in one sample.", (0.25, 10))
    precision: str = setting(
        "auto", "auto is 8 bits for images on a CPU, and 16 on a GPU.", choices=("auto", "float")
    )
    threads: int = setting(2, "The CPU cores that it may use.", (1, 64))


@dataclass(frozen=True)
class SoundSettings(Group):
    """How sound is cut into samples."""

    hop: float = setting(0.25, "Seconds from one window to the next.", (0.025, 10))
    silence: float = setting(-90.0, "Sound below this level, in dBFS, is silence.", (-200, 0))
    adaptation: float = setting(
        20.0, "Seconds over which the noise floor is measured; 0 keeps none.", (0, 120)
    )
    margin: float = setting(9.0, "Decibels by which a sound must exceed that noise.", (0, 100))


@dataclass(frozen=True)
class AudioSettings(Group):
    """The format of `AudioData` that comes with no `audio_info`."""

    format: str = setting("auto", "auto tells it from the bytes.", choices=AUDIO_FORMATS)
    sample_rate: int = setting(0, "Samples a second; 0 measures it.", (0, 384_000))
    channels: int = setting(0, "How many channels are interleaved; 0 measures it.", (0, 255))


@dataclass(frozen=True)
class ImageSettings(Group):
    """How frames of more than 8 bits are read."""

    content: str = setting(
        "auto",
        "What 16UC1, 32FC1 and 64FC1 hold; `depth` covers mono16 too. Thermal is `intensity`.",
        choices=("auto", "depth", "intensity"),
    )
    black: float = setting(0.0, "The value that is shown as black.", (-1e10, 1e10))
    white: float = setting(0.0, "And as white. If equal, exposure is automatic.", (-1e10, 1e10))


@dataclass(frozen=True)
class DetectorSettings(Group):
    """The pixels in which a detector gives its boxes."""

    resize: str = setting(
        "auto",
        "How it fits a frame to its network: letterbox centres it, and pad puts it top left. "
        "With none, boxes are in the frame's pixels; auto checks that they are.",
        choices=("auto", "none", "stretch", "letterbox", "pad"),
    )
    width: int = setting(640, "The width of the network's input.", (1, 100_000))
    height: int = setting(640, "Its height.", (1, 100_000))


@dataclass(frozen=True)
class RoiSettings(Group):
    """The part of each frame that counts as the scene."""

    x: int = setting(0, "The left edge of a fixed region of interest, in pixels.", (0, 100_000))
    y: int = setting(0, "Its top edge.", (0, 100_000))
    width: int = setting(0, "Its width; 0 runs to the frame's edge.", (0, 100_000))
    height: int = setting(0, "Its height; 0 runs to the frame's edge.", (0, 100_000))


@dataclass(frozen=True)
class EventSettings(Group):
    """How predictions are debounced."""

    hold: float = setting(
        0.2, "Seconds of certain frames before a thing begins.", (0, 600), live=True
    )
    release: float = setting(
        1.0, "Seconds with no certain sample before it ends.", (0.01, 600), live=True
    )


@dataclass(frozen=True)
class TrainSettings(Group):
    """How `lpart train` fits a VAE."""

    loss: str = setting("pair", "What labels add to the ELBO.", choices=("pair", "contrastive"))
    label_weight: float = setting(0.3, "λ: the weight of that loss, per pixel value.", (0, 1e6))
    margin: float = setting(4.0, "M: how far apart two classes are pushed.", (1e-3, 1e3))
    latent_size: int = setting(32, "Dimensions of the latent space.", (1, 1024))
    class_size: int = setting(10, "d: how many of them the pair loss shapes.", (1, 1024))
    channels: int = setting(32, "Feature maps of the first convolution.", (4, 256))
    image_size: int = setting(64, "Larger images are shrunk to this side, in pixels.", (8, 256))
    window: float = setting(1.0, "Seconds of sound in one sample.", (0.25, 10))
    epochs: float = setting(3.0, "Passes over the data.", (0.001, 1e4))
    min_steps: int = setting(1000, "A small set is repeated for this many steps.", (1, 10**7))
    batch_size: int = setting(64, "Samples in one step.", (2, 4096))
    learning_rate: float = setting(0.003, "Adam's highest learning rate.", (1e-7, 1))


@dataclass(frozen=True)
class ArletSettings(Group):
    """ARLET's losses. Its network, batches and margin are those of `train`."""

    passes: int = setting(1, "For `lpart eval`; 2 clusters anew with the encoder frozen.", (1, 2))
    elbo_weight: float = setting(1.0, "The weight of L_f.", (0, 1e6))
    inter_weight: float = setting(0.1, "λ_inter, per pixel value.", (0, 1e6))
    intra_weight: float = setting(0.001, "λ_intra, per pixel value.", (0, 1e6))
    inter_threshold: float = setting(0.35, "ρ_inter: a higher divergence pushes apart.", (0, 1))
    intra_threshold: float = setting(
        0.5, "ρ_intra: a higher entropy makes a node spread.", (0, 100)
    )
    inertia: float = setting(
        0.9, "The share of its weights that the encoder in use keeps at a step.", (0, 0.999)
    )


@dataclass(frozen=True)
class Settings(Group):
    """What a learner node and the command line share."""

    encoder: str = setting(
        "", "pretrained, a hub name, a model's folder, what `lpart train` wrote, or arlet."
    )
    memory: str = setting("lpart", "The concept memory.", choices=("graph", "lpart", "glart"))
    device: str = setting("auto", "Where the encoder runs: auto, cpu, cuda or cuda:N.")
    learn: bool = setting(True, "False: predict only, and write nothing.", live=True)
    autostart: bool = setting(True, "False: a node waits to be configured and activated.")
    kind: str = setting(
        "image", "What the vectors of a `vector_learner` stand for.", choices=("image", "sound")
    )
    state_dir: str = setting(
        "", "Where a node keeps what it learns. Empty: under $ROS_HOME. temporary: not for long."
    )
    save_interval: float = setting(
        300.0,
        "Seconds between saves of the memory. Labels are saved at once.",
        (0.01, 1e6),
        live=True,
    )
    max_rate: float = setting(
        0.0, "The most samples a second to encode; 0 is no limit.", (0, 1e4), live=True
    )
    label_window: float = setting(30.0, "Seconds that a label may be late or early.", (0.1, 600))
    frame_budget: float = setting(
        256.0, "Megabytes of skipped frames to keep for late labels.", (0, 1e5)
    )
    spot: bool = setting(
        True, "With a backbone, find things and verify answers. False: the memory answers alone."
    )
    search_rate: float = setting(
        4.0,
        "Searches of a camera's frames in a second; things are tracked between.",
        (1, 1000),
        live=True,
    )
    question_interval: float = setting(
        20.0, "The fewest seconds between two questions; 0 asks none.", (0, 1e6), live=True
    )
    channel: int = setting(
        -1, "The channel that is heard, from 0; -1 is the first that carries sound.", (-1, 254)
    )
    reliability: str = setting(
        "auto",
        "Of a node's subscription to its sensor; auto follows the publishers.",
        choices=("auto", "reliable", "best_effort"),
    )
    image: ImageSettings = ImageSettings()
    roi: RoiSettings = RoiSettings()
    detector: DetectorSettings = DetectorSettings()
    trunk: BackboneSettings = BackboneSettings()
    audio: AudioSettings = AudioSettings()
    sound: SoundSettings = SoundSettings()
    events: EventSettings = EventSettings()
    graph: GraphSettings = GraphSettings()
    lpart: LpartSettings = LpartSettings()
    glart: GlartSettings = GlartSettings()
    train: TrainSettings = TrainSettings()
    arlet: ArletSettings = ArletSettings()


@dataclass(frozen=True)
class MicrophoneSettings(Group):
    """The `microphone` node."""

    input: str = setting("", "Part of the sound device's name. Empty: the default device.")
    list: bool = setting(False, "Print the devices that can record, and end.")
    sample_rate: int = setting(
        0, "Samples a second. At 0, or at one that it lacks, the device's own.", (0, 384_000)
    )
    channels: int = setting(1, "How many channels to record.", (1, 64))
    chunk: float = setting(0.05, "Seconds of sound in one message.", (0.005, 2))
    frame_id: str = setting("microphone", "The messages' `header.frame_id`.")


@dataclass(frozen=True)
class ReplaySettings(Group):
    """The `replay` node."""

    source: str = setting("digits", "A data set's name, a folder of classes, or a bag.")
    root: str = setting("", "The folder that holds a named data set's files.")
    topic: str = setting("", "The bag's image or sound topic, when it has several.")
    label_topic: str = setting("", "The bag's label topic, when it has several.")
    label_file: str = setting("", "A CSV file of labels for the bag.")
    labels: float = setting(0.01, "The share of a data set's samples that are labelled.", (0, 1))
    order: str = setting(ORDERS[0], "The order of a data set's samples.", choices=ORDERS)
    seed: int = setting(0, "Seeds a data set's order and labels.", (0, 2**31 - 1))
    learner: str = setting("", "The node to teach. Empty: camera_learner or sound_learner.")
    speed: float = setting(1.0, "Times real time; 0 is as fast as the learner answers.", (0, 1e4))
    test: bool = setting(False, "At the end, turn learning off and score the test split.")
    audio: AudioSettings = AudioSettings()


@dataclass(frozen=True)
class ConsoleSettings(Group):
    """The `console` node."""

    host: str = setting("127.0.0.1", "The address to listen on. Any but loopback needs the token.")
    port: int = setting(8765, "The port; 0 takes a free one.", (0, 65_535))
    token: str = setting("", "What a browser must know. Empty: one is made if it is needed.")
    bag: str = setting("", "A bag to label, besides the live learners.")
    topic: str = setting("", "The bag's image or sound topic, when it has several.")
    label_file: str = setting("", "The CSV file of the bag's labels. Empty: BAG.csv.")
    audio: AudioSettings = AudioSettings()
    image: ImageSettings = ImageSettings()
