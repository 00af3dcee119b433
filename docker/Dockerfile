# docker build -f docker/Dockerfile -t deferd .
ARG BASE=debian:trixie-slim

FROM $BASE AS build
ARG DEBIAN_FRONTEND=noninteractive
WORKDIR /build/deferd
COPY debian/control debian/
RUN apt-get update && apt-get build-dep -y --no-install-recommends ./
COPY . .
ARG CFLAGS=-O2
RUN DEB_CFLAGS_APPEND="$CFLAGS -g0" DEB_CXXFLAGS_APPEND="$CFLAGS -g0" \
    DEB_BUILD_OPTIONS="noautodbgsym parallel=$(nproc)" dpkg-buildpackage --no-sign -b

# For `--target package --output DIR`, which leaves the .deb in DIR.
FROM scratch AS package
COPY --from=build /build/*.deb /

FROM $BASE
ARG DEBIAN_FRONTEND=noninteractive
COPY --from=package /*.deb /tmp/
RUN apt-get update && apt-get install -y --no-install-recommends /tmp/*.deb \
    && apt-get clean && rm -rf /tmp/*.deb /var/lib/apt/lists/* \
    && echo 'deferd:x:10001:10001::/nonexistent:/usr/sbin/nologin' >>/etc/passwd \
    && echo 'deferd:x:10001:' >>/etc/group
COPY docker/healthcheck /usr/local/bin/deferd-healthcheck
# NVIDIA's runtime brings the driver, but not always this pointer to it. EGL skips it on a CPU.
COPY docker/10_nvidia.json /usr/share/glvnd/egl_vendor.d/

# Mesa keeps compiled shaders in the cache folder, and any user can write to /tmp.
ENV DEFERD_BIND=0.0.0.0 XDG_CACHE_HOME=/tmp NVIDIA_DRIVER_CAPABILITIES=graphics,utility
USER 10001:10001
EXPOSE 7450 7451
HEALTHCHECK --interval=10s --timeout=5s --start-period=20s CMD ["deferd-healthcheck"]
CMD ["deferd"]
