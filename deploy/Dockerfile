# check=error=true

# From the project's root: docker build -f deploy/Dockerfile --target IMAGE -t vlogmine/IMAGE .
FROM python:3.11.16-slim-trixie AS base

FROM base AS builder
ENV UV_CACHE_DIR=/uv UV_COMPILE_BYTECODE=1 UV_LINK_MODE=copy UV_PYTHON_DOWNLOADS=never
WORKDIR /source
COPY pyproject.toml requirements.lock deploy/install.sh ./
RUN pip install --no-cache-dir "$(grep '^uv==' requirements.lock)"

FROM builder AS project
COPY . .
RUN --mount=type=cache,target=/uv sh install.sh project /opt/vlogmine

FROM base AS runtime
# Only these folders and /tmp are written, by whichever user the container is given.
RUN useradd --uid 10001 --home-dir /tmp --no-create-home vlogmine \
    && install -d -m 1777 /workspace /cache
ENV PATH=/opt/vlogmine/bin:$PATH \
    HOME=/tmp \
    USER=vlogmine \
    XDG_CACHE_HOME=/cache \
    VLOGMINE_WORKSPACE=/workspace \
    VLOGMINE_METRICS__HOST=0.0.0.0 \
    VLOGMINE_METRICS__PORT=9100
COPY --from=project /opt/vlogmine /opt/vlogmine
COPY --chmod=644 deploy/entrypoint.py /opt/entrypoint.py
USER 10001:10001
WORKDIR /workspace
EXPOSE 9100
ENTRYPOINT ["python", "/opt/entrypoint.py"]

# Each image's packages are a layer of their own, which a change to the code leaves as it is.

FROM builder AS crawler-packages
RUN --mount=type=cache,target=/uv sh install.sh crawler /opt/vlogmine

FROM runtime AS crawler
COPY --link --from=crawler-packages /opt/vlogmine /opt/vlogmine
CMD ["vlogmine", "serve", "crawler"]

FROM builder AS segmenter-packages
RUN --mount=type=cache,target=/uv sh install.sh segmenter /opt/vlogmine

FROM runtime AS segmenter
COPY --link --from=segmenter-packages /opt/vlogmine /opt/vlogmine
CMD ["vlogmine", "serve", "segmenter"]

FROM builder AS classifier-packages
RUN --mount=type=cache,target=/uv sh install.sh classifier /opt/vlogmine

FROM runtime AS classifier
COPY --link --from=classifier-packages /opt/vlogmine /opt/vlogmine
ENV VLOGMINE_GRPC__HOST=0.0.0.0
EXPOSE 50051
CMD ["vlogmine", "serve", "classifier"]

FROM builder AS classifier-cuda-packages
RUN --mount=type=cache,target=/uv sh install.sh classifier-cuda /opt/vlogmine

FROM runtime AS classifier-cuda
COPY --link --from=classifier-cuda-packages /opt/vlogmine /opt/vlogmine
# With cuda, a GPU that does not load stops the service instead of slowing it.
ENV VLOGMINE_GRPC__HOST=0.0.0.0 VLOGMINE_CLASSIFIER__DEVICE=cuda
EXPOSE 50051
CMD ["vlogmine", "serve", "classifier"]

FROM builder AS catalog-packages
RUN --mount=type=cache,target=/uv sh install.sh catalog /opt/vlogmine

FROM runtime AS catalog
COPY --link --from=catalog-packages /opt/vlogmine /opt/vlogmine
CMD ["vlogmine", "serve", "catalog"]

FROM builder AS ui-packages
RUN --mount=type=cache,target=/uv sh install.sh ui /opt/vlogmine

FROM runtime AS ui
COPY --link --from=ui-packages /opt/vlogmine /opt/vlogmine
ENV VLOGMINE_UI__HOST=0.0.0.0
EXPOSE 8080
CMD ["vlogmine", "serve", "ui"]

FROM builder AS trainer-packages
# The usual PyTorch wheel brings several GB of CUDA. Empty takes that one all the same.
ARG TORCH_BACKEND=cpu
RUN --mount=type=cache,target=/uv sh install.sh trainer /opt/vlogmine

FROM runtime AS trainer
COPY --link --from=trainer-packages /opt/vlogmine /opt/vlogmine
CMD ["vlogmine", "serve", "trainer"]

FROM builder AS trainer-cuda-packages
RUN --mount=type=cache,target=/uv sh install.sh trainer-cuda /opt/vlogmine

FROM runtime AS trainer-cuda
COPY --link --from=trainer-cuda-packages /opt/vlogmine /opt/vlogmine
ENV VLOGMINE_CLASSIFIER__DEVICE=cuda
CMD ["vlogmine", "serve", "trainer"]

FROM builder AS cli-packages
RUN --mount=type=cache,target=/uv sh install.sh cli /opt/vlogmine

FROM runtime AS cli
COPY --link --from=cli-packages /opt/vlogmine /opt/vlogmine
CMD ["vlogmine", "status"]
