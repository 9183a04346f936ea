#!/bin/sh
# usage: install.sh PART FOLDER, from the project's root.
# PART is `project` for vlogmine's own code, or an image's name for the packages that it needs.
set -eu
part=$1 folder=$2

uv venv --quiet --allow-existing --relocatable "$folder"
install() {
  uv pip install --quiet --python "$folder/bin/python" --constraints requirements.lock "$@"
}
case $part in
  project) install --no-deps --reinstall . ;;
  # onnxruntime-gpu replaces onnxruntime, and brings the CUDA libraries with it.
  *-cuda) echo onnxruntime | install --group "${part%-cuda}" --group gpu --excludes - ;;
  *) install --group "$part" ${TORCH_BACKEND:+"--torch-backend=$TORCH_BACKEND"} ;;
esac
