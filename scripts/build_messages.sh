#!/usr/bin/env bash
# build_messages.sh VENV sourced|wheels: builds lpart_msgs into a virtual environment.
set -euo pipefail
venv=$(realpath "$1") ros=$2
build=$venv/build/lpart_msgs

export PATH=$venv/bin:$PATH
if [[ $ros == wheels ]]; then
    export AMENT_PREFIX_PATH=$venv CMAKE_PREFIX_PATH=$venv
fi
site=$(python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')

echo "Building lpart_msgs"
rm -rf "$build"
mkdir -p "$build"
{
    cmake -S lpart_msgs -B "$build" -DBUILD_TESTING=OFF -DCMAKE_INSTALL_PREFIX="$venv" \
        -DPython3_EXECUTABLE="$venv/bin/python" \
        -DPYTHON_INSTALL_DIR="${site#"$venv"/}" &&
        cmake --build "$build" --target install --parallel "$(nproc)"
} >"$build/log" 2>&1 || {
    cat "$build/log" >&2
    exit 1
}
