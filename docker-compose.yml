# echo "POSTGRES_PASSWORD=$(openssl rand -hex 16)" >> .env    once, before the first start
# TFE_TOKEN=… WEIR_READ_CODE=true docker compose up           Weir and its Postgres, on http://localhost:8080
# docker compose up demo                                      a simulated organization, on http://localhost:8081
name: weir

services:
  weir:
    build: { context: ., target: weir }
    restart: unless-stopped
    depends_on:
      postgres: { condition: service_healthy }
    ports: ["127.0.0.1:8080:8080"]
    # Any other setting goes in .env, beside this file.
    env_file:
      - { path: .env, required: false }
    environment:
      DATABASE_URL: postgres://weir@postgres/weir
      PGPASSWORD: ${POSTGRES_PASSWORD:-}
      WEIR_PUBLIC_URL: ${WEIR_PUBLIC_URL:-http://localhost:8080}
      TFE_TOKEN:
      TFE_ADDRESS:
      # With true, Weir finds who reads what in the code that each workspace runs. It keeps no code.
      WEIR_READ_CODE:
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: weir
      # With none, the image refuses to set up a database and says why. Compose cannot require it, as the demo needs none.
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, as the server that sets up a new volume listens on its socket only.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=weir]
      interval: 2s
      retries: 30

  demo:
    profiles: [demo]
    build: { context: ., target: demo }
    # Postgres leaves the process that starts it, and needs a parent to reap it.
    init: true
    ports: ["127.0.0.1:8081:8081"]
    environment:
      # The same port inside, as the simulator delivers webhooks to the public URL.
      WEIR_LISTEN: 0.0.0.0:8081
      WEIR_PUBLIC_URL: http://localhost:8081
    healthcheck:
      test: [CMD, wget, -q, -Y, "off", -O, /dev/null, "http://127.0.0.1:8081/readyz"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  postgres:
