# BASE_IMAGE is OSS-Fuzz's base-builder, in its Ubuntu 24.04 version. Where the service passes no
# build argument, write the image's full name after the equals sign.
ARG BASE_IMAGE=oss-fuzz-base/base-builder:ubuntu-24-04
FROM ${BASE_IMAGE}
RUN apt-get update && apt-get install -y --no-install-recommends libjansson-dev
COPY . $SRC/grantfence
WORKDIR $SRC/grantfence
COPY .clusterfuzzlite/build.sh $SRC/
