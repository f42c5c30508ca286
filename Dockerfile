FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    cargo build --locked --release --package skillrack \
    && cp target/release/skillrack /usr/local/bin/

FROM debian:bookworm-slim
# The certificates are for providers, and curl is for the health check.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home --home-dir /data skillrack
COPY --from=build /usr/local/bin/skillrack /usr/local/bin/
COPY LICENSE-APACHE LICENSE-MIT /usr/share/doc/skillrack/
COPY crates/skillrack-server/assets/htmx.LICENSE /usr/share/doc/skillrack/LICENSE-htmx

USER 10001:10001
WORKDIR /data
ENV HOME=/data SKILLRACK_DATABASE=sqlite:///data/skillrack.db
VOLUME /data
EXPOSE 8750
HEALTHCHECK CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:8750/healthz"]
# Stdout holds only an admin's sign-in link, which must stay out of the container's log.
ENTRYPOINT ["sh", "-c", "exec skillrack serve --listen 0.0.0.0:8750 \"$@\" >/dev/null", "skillrack"]
