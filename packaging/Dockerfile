# Untested: no container engine has built this. From the repository's root:
#   docker build -f packaging/Dockerfile -t weir .

FROM debian:12-slim AS build
COPY . /src
RUN /src/scripts/package

FROM debian:12-slim
RUN --mount=from=build,source=/src/build/packages,target=/packages \
    apt-get update && \
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends /packages/weir_*.deb && \
    rm -rf /var/lib/apt/lists/* && \
    install -d -o 10001 -g 10001 /var/lib/weir
USER 10001:10001
WORKDIR /var/lib/weir
VOLUME /var/lib/weir
ENTRYPOINT ["weir"]
CMD ["run", "/etc/weir/weir.yaml"]
