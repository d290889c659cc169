"""Installs lpart_ros, for pip and for colcon."""

from glob import glob

from setuptools import find_packages, setup

NODES = [
    "camera_learner",
    "sound_learner",
    "vector_learner",
    "camera_encoder",
    "sound_encoder",
    "microphone",
    "replay",
    "console",
]

setup(
    name="lpart_ros",
    version="0.1.0",
    description="Teach a robot by naming what it sees or hears.",
    license="Apache-2.0",
    packages=find_packages(include=["lpart_ros", "lpart_ros.*"]),
    # presets/ and msg/ are links, so that config/ and lpart_msgs/ stay the only copies.
    package_data={
        "lpart_ros": ["py.typed", "presets/*.yaml", "presets/*.xml"],
        "lpart_ros.messages": ["msg/*.msg"],
        "lpart_ros.console": ["page/*"],
        "lpart_ros.recognition": ["*.json"],
        "lpart_ros.recognition.sounds": ["*.npy"],
    },
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/lpart_ros"]),
        ("share/lpart_ros", ["package.xml"]),
        ("share/lpart_ros/config", glob("config/*")),
        ("share/lpart_ros/launch", glob("launch/*.launch.xml")),
    ],
    python_requires=">=3.10",
    install_requires=[
        "av>=10",
        "huggingface-hub>=0.24",
        "joblib>=1.4",
        "lz4>=3",
        "numba>=0.57,!=0.58.0",
        "numpy>=1.21",
        "onnxruntime>=1.17",
        "onnxscript>=0.1",  # torch exports with it.
        "opencv-python-headless>=4.5",
        "pillow>=10.1",
        "pyyaml>=5.4",
        "rosbags>=0.11",
        "rosbags-image>=0.10.4",
        "safetensors>=0.4",
        "scikit-learn>=1.1",
        "scipy>=1.8",
        "sounddevice>=0.4",
        "soundfile>=0.12",
        "soundfile<0.14; python_version < '3.11'",  # Later ones fail on Humble's NumPy.
        "soxr>=0.3",
        "threadpoolctl>=3",
        "torch>=2.2",
        "tqdm>=4.60",
        "transformers>=4.48",
        "webencodings>=0.5",
        "zstandard>=0.15",
    ],
    extras_require={
        "console": ["flask>=2.2"],
        "dask": ["distributed"],
        "figures": ["matplotlib>=3.6"],
        "ray": ["ray[client]"],
        "test": ["hypothesis", "pytest>=7"],  # `colcon test` looks under this name.
        "dev": [
            "artlib",
            "build",
            "distributed",
            "import-linter",
            "mypy>=1.15",
            "ruff",
            "selenium",
            "types-PyYAML",
            "types-tqdm",
        ],
    },
    entry_points={
        "console_scripts": [
            "lpart = lpart_ros.cli:main",
            *(f"{node} = lpart_ros.nodes:{node}" for node in NODES),
        ]
    },
)
