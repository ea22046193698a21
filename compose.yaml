# Untested: this has never been run, for want of a Docker engine. docs/deployment.md explains it.
# Put the required values in a file .env beside this one, and an HTTPS proxy in front of port 8000.
x-earmark: &earmark
  build: .
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    EARMARK_URL: ${EARMARK_URL:?the public address, as https://HOST}
    EARMARK_SECRET_KEY: ${EARMARK_SECRET_KEY:?fifty or more random characters}
    EARMARK_S3_BUCKET: ${EARMARK_S3_BUCKET:?a private bucket}
    EARMARK_DATABASE_URL: postgres://earmark:${POSTGRES_PASSWORD:?letters and digits}@postgres/earmark
    EARMARK_REDIS_URL: redis://redis
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}

services:
  web:
    <<: *earmark
    command: [serve, --host, 0.0.0.0, --no-worker]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]

  worker:
    <<: *earmark
    command: [worker]
    deploy: {replicas: 2}

  postgres:
    image: postgres:16
    restart: unless-stopped
    environment:
      POSTGRES_USER: earmark
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?letters and digits}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, earmark]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]

volumes:
  database:
