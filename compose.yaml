# Untested: this has not been run with a Docker engine. docs/installing.md describes it.
x-intentd: &intentd
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    redis: {condition: service_healthy}
  volumes: ["home:/data"]
  environment:
    INTENTD_REDIS_URL: redis://:${REDIS_PASSWORD:?put one of letters and digits in .env}@redis:6379/0
    INTENTD_PUBLIC_URL: ${INTENTD_PUBLIC_URL:-http://localhost:8487}
    INTENTD_TIMEZONE:
    INTENTD_MODEL_URL:
    INTENTD_MODEL:
    ANTHROPIC_API_KEY:

services:
  daemon:
    <<: *intentd
    command: [up, --no-worker]
    ports: ["127.0.0.1:8487:8487"]
    healthcheck:
      test: [CMD, intentd, status]

  worker:
    <<: *intentd
    command: [worker]
    scale: 3

  redis:
    image: valkey/valkey:9
    restart: unless-stopped
    command: [valkey-server, --appendonly, "yes", --appendfsync, always, --requirepass, "${REDIS_PASSWORD}"]
    volumes: ["redis:/data"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: [CMD-SHELL, valkey-cli ping | grep -q PONG]
      interval: 5s

volumes:
  home:
  redis:
