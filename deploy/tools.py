"""The programs that check deploy/, fetched once from conda-forge.

`python -m deploy.tools buf lint` runs one.
"""

import os
import shutil
import sys
from pathlib import Path

from vlogmine.stack.programs import conda_program
from vlogmine_core.settings import ClassifierSettings

PINNED = {
    "buf": "buf=1.66.0",
    "bwrap": "bubblewrap=0.11.1",
    "docker-compose": "docker-compose=5.5.1",
    "etcd": "etcd=3.4.16",
    "kube-apiserver": "kubernetes-server=1.34.3",
    "kubectl": "kubernetes-client=1.34.3",
    "kustomize": "kustomize=5.8.1",
    "shellcheck": "shellcheck=0.11.0",
}
# The machine's own goes first: any Go will do, and conda-forge's Prometheus is an old one.
UNLESS_INSTALLED = {"go": "go-nocgo=1.26.3", "promtool": "prometheus=2.34.0"}


def tool(name: str) -> Path:
    if name in UNLESS_INSTALLED and (found := shutil.which(name)):
        return Path(found)
    return conda_program((PINNED | UNLESS_INSTALLED)[name], name, ClassifierSettings().cache_dir)


if __name__ == "__main__":
    os.execv(tool(sys.argv[1]), sys.argv[1:])
