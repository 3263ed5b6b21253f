FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY . /source
RUN python -m venv /opt/shopglot && /opt/shopglot/bin/pip install --quiet .

FROM python:3.11-slim-bookworm AS runtime
COPY --from=build /opt/shopglot /opt/shopglot
ENV PATH=/opt/shopglot/bin:$PATH \
    HOME=/home/shopglot \
    NUMBA_CACHE_DIR=/home/shopglot/numba \
    PYTHONUNBUFFERED=1 \
    SHOPGLOT_HOST=0.0.0.0
# A new volume takes its owner from the folder that it is mounted on.
RUN mkdir -p /home/shopglot /var/lib/shopglot
RUN useradd --uid 10001 --user-group --home-dir /home/shopglot shopglot \
    && chown shopglot: /home/shopglot /var/lib/shopglot
USER 10001
WORKDIR /home/shopglot
# Compiles the search kernel now and not at each start, and fails the build if a model is missing.
RUN shopglot search "silla de oficina" && rm -r /home/shopglot/.cache/shopglot
ENTRYPOINT ["shopglot"]

# CTranslate2 needs cuBLAS 12 and nothing else of CUDA. The driver comes from the host.
FROM build AS cublas
RUN pip install --quiet --no-deps --target /opt/cublas "nvidia-cublas-cu12>=12.4,<13"

FROM runtime AS gpu
COPY --from=cublas /opt/cublas /opt/cublas
ENV LD_LIBRARY_PATH=/opt/cublas/nvidia/cublas/lib:/usr/local/nvidia/lib64 \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility

# Last, so that it is the default target.
FROM runtime AS cpu
