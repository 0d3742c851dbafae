# Glyphlab on one host. docs/deployment.md says what goes into `.env`, and how to put HTTPS in front.
name: glyphlab

x-glyphlab: &glyphlab
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: &logging
    driver: local # rotates, so that logs cannot fill the disk
  environment:
    GLYPHLAB_PUBLIC_URL: ${GLYPHLAB_PUBLIC_URL:?set it in .env, as https://glyphs.example.org}
    GLYPHLAB_SECRET_KEY: ${GLYPHLAB_SECRET_KEY:?set it in .env, from openssl rand -hex 32}
    DATABASE_URL: postgres://glyphlab:${POSTGRES_PASSWORD:?set it in .env, from openssl rand -hex 32}@postgres:5432/glyphlab
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env, from openssl rand -hex 32}@redis:6379/0
    GLYPHLAB_LOG_LEVEL: ${GLYPHLAB_LOG_LEVEL:-info}
    # A proxy on the host reaches the container from Docker's gateway, which lies in one of these networks.
    GLYPHLAB_TRUSTED_PROXIES: ${GLYPHLAB_TRUSTED_PROXIES:-172.16.0.0/12,192.168.0.0/16}
    # These are passed on where .env sets them.
    GLYPHLAB_ALLOWED_HOSTS:
    GLYPHLAB_EMAIL_FROM:
    GLYPHLAB_HSTS_DAYS:
    GLYPHLAB_IIIF_PRIVATE_HOSTS:
    GLYPHLAB_JOINS_PER_HOUR:
    GLYPHLAB_S3_URL:
    GLYPHLAB_S3_ACCESS_KEY:
    GLYPHLAB_S3_SECRET_KEY:
    GLYPHLAB_S3_REGION:
    GLYPHLAB_TIME_ZONE:
    GLYPHLAB_WEB_PROCESSES:
    EMAIL_URL:
    HF_TOKEN:
  volumes:
    - media:/data/media
    - weights:/data/weights
    - hub:/data/hub
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

x-patience: &patience
  interval: 30s
  timeout: 30s
  start_period: 5m # a migration may be under way

x-trainer: &trainer
  <<: *glyphlab
  command: [glyphlab, worker, --queue, training]
  healthcheck:
    <<: *patience
    test: [CMD, glyphlab, doctor, --worker, training]

# Each Glyphlab command migrates the database as it starts. A lock lets one do it while the others wait.
services:
  web:
    <<: *glyphlab
    command: [glyphlab, serve, --no-workers, --host, 0.0.0.0, --port, "8000"]
    ports:
      - 127.0.0.1:8000:8000 # for the proxy alone
    healthcheck:
      <<: *patience
      test:
        - CMD
        - python
        - -c
        - from urllib.request import *; build_opener(ProxyHandler({})).open('http://127.0.0.1:8000/health/')

  worker:
    <<: *glyphlab
    command: [glyphlab, worker, --queue, short]
    healthcheck:
      <<: *patience
      test: [CMD, glyphlab, doctor, --worker, short]

  trainer: *trainer

  # While this one is alive, trainings go to it and not to the other.
  gpu-trainer:
    <<: *trainer
    profiles: [gpu]
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: 1, capabilities: [gpu] }

  postgres:
    image: postgres:15
    user: postgres
    restart: unless-stopped
    logging: *logging
    shm_size: 256m
    # By default it would log a refused statement and its row, with a participant's ID in them.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse, -c, shared_buffers=512MB]
    environment:
      POSTGRES_USER: glyphlab
      POSTGRES_DB: glyphlab
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, glyphlab]
      interval: 5s
      retries: 24

  # It keeps nothing: a message only wakes a worker, and lost ones are sent again.
  redis:
    image: redis:7
    user: redis
    restart: unless-stopped
    logging: *logging
    command: [redis-server, --port, "6379", --save, "", --requirepass, "${REDIS_PASSWORD:?}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    healthcheck:
      test: [CMD, redis-cli, -e, -p, "6379", ping]
      interval: 5s
      retries: 24

volumes:
  database:
  media:
  weights:
  hub:
