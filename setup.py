from glob import glob

from setuptools import find_packages, setup

NAME = "uav_tracking"
NODES = ["detector", "geolocation", "recovery", "prediction", "planner", "autopilot", "simulator", "all_in_one"]

setup(
    name=NAME,
    version="0.2.1",
    description="Follow one ground vehicle with a small fixed-wing aircraft",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={
        NAME: [
            "py.typed",
            "bench/*.npz",
            "detection/models/simulated/*",
            "replay/report/*.css",
            "replay/report/*.html",
            "replay/report/*.js",
            "simulation/gazebo/*.sdf",
        ]
    },
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", glob("launch/*.py")),
        (f"share/{NAME}/config", glob("config/*.*")),
    ],
    install_requires=[
        "lz4",
        "matplotlib",
        "networkx>=2.8",
        "numpy>=1.24",
        "opencv-python-headless>=4.6",
        "osmium",
        "pillow",
        "pyyaml",
        "rasterio",
        "rosbags>=0.11,<0.12",
        "scipy>=1.10",
        "tqdm",
        "zstandard",
    ],
    extras_require={
        "dask": ["distributed"],
        "ncnn": ["ncnn>=1.0.20261020"],
        "yolo": ["ultralytics", "pnnx==20261020", "ncnn>=1.0.20261020"],
    },
    entry_points={
        "console_scripts": [
            f"uav-tracking = {NAME}.cli:main",
            *(f"{node} = {NAME}.ros.{node}:main" for node in NODES),
        ]
    },
)
