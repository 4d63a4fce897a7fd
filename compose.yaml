# A server and two workers on one host. See docs/cluster.md.
x-plait: &plait
  build: .
  init: true # It reaps what tools leave behind.
  restart: unless-stopped
  stop_grace_period: 30s
  env_file:
    - path: plait.env # The providers' keys.
      required: false
  environment:
    PLAIT_DATABASE_URL: postgresql://plait:${POSTGRES_PASSWORD:?letters and digits}@postgres/plait
    PLAIT_TEMPORAL: temporal:7233
  volumes:
    - ${PLAIT_SETTINGS:?the folder that holds models.yaml}:/home/plait/settings:ro
    - ${PLAIT_FLOWS:?the folder of flows}:/flows:ro
  depends_on:
    postgres: {condition: service_healthy}
    temporal: {condition: service_healthy}

services:
  server:
    <<: *plait
    ports: ["127.0.0.1:7529:7529"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:7529/health')"]
      interval: 10s

  worker:
    <<: *plait
    command: worker
    deploy: {replicas: 2}

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: plait
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["store:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, plait]
      interval: 2s
      retries: 30

  # The development server. It forgets everything at a restart, and Plait then sends its work again.
  temporal:
    image: temporalio/temporal
    restart: unless-stopped
    command: server start-dev --headless --ip 0.0.0.0
    healthcheck:
      test: [CMD, temporal, operator, cluster, health]
      interval: 2s
      retries: 30

volumes:
  store:
