# grantfence for macOS and Windows: docs/install.md.
FROM debian:12
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates
COPY . /tmp/grantfence
RUN /tmp/grantfence/scripts/run --version \
    && cmake --install /tmp/grantfence/build --prefix /usr/local \
    && rm -rf /tmp/grantfence /var/lib/apt/lists/*
WORKDIR /project
ENTRYPOINT ["grantfence"]
