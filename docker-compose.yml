# Put LEANPICK_API_KEYS and POSTGRES_PASSWORD in .env: see docs/deployment.md.
name: leanpick

x-leanpick: &leanpick
  build: .
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s

x-environment: &environment
  LEANPICK_DATABASE_URL: postgresql://leanpick@postgres:5432/leanpick
  LEANPICK_BROKER_URL: redis://redis:6379/0
  # Apart from the URL, so that it may hold any character.
  PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env, to the output of openssl rand -hex 24}

x-after-migration: &after-migration
  migrate:
    condition: service_completed_successfully
  redis:
    condition: service_healthy

services:
  api:
    <<: *leanpick
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *environment
      LEANPICK_API_KEYS: ${LEANPICK_API_KEYS:?set it in .env, as owner:secret}
    # Keys travel in the clear until a proxy adds TLS, so the port is open to this machine only.
    ports: ["127.0.0.1:8000:8000"]
    depends_on: *after-migration
    restart: unless-stopped

  worker:
    <<: *leanpick
    command: [worker]
    environment: *environment
    healthcheck:
      disable: true
    depends_on: *after-migration
    restart: unless-stopped

  migrate:
    <<: *leanpick
    command: [migrate]
    environment: *environment
    healthcheck:
      disable: true
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:18
    environment:
      POSTGRES_USER: leanpick
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env, to the output of openssl rand -hex 24}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      # Over TCP, since the image's first start runs a temporary server on the socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, leanpick]
      interval: 2s
      retries: 30
    restart: unless-stopped

  redis:
    image: redis:8
    # It holds only ids, which the API publishes again if they are lost, so it needs no volume.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  postgres:
