# docker compose -f deploy/compose.yaml run --rm hearthkeep setup
# docker compose -f deploy/compose.yaml up -d
#
# For PostgreSQL, put these in deploy/.env:
#   COMPOSE_PROFILES=postgres
#   POSTGRES_PASSWORD=letters-and-digits
#   DATABASE_URL=postgresql://hearthkeep:letters-and-digits@postgres/hearthkeep
name: hearthkeep

services:
  hearthkeep:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    restart: unless-stopped
    stop_grace_period: 30s
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    environment:
      HEARTHKEEP_DATABASE_URL: ${DATABASE_URL:-}
      HEARTHKEEP_WEB_LISTEN: 0.0.0.0
      HEARTHKEEP_MCP_LISTEN: 0.0.0.0
      XDG_CONFIG_HOME: /tmp/config
    ports:
      # The upload page, for a proxy on this machine. Take out 127.0.0.1 to serve the home network directly.
      - 127.0.0.1:8477:8477
      # Agents, once mcp.port is set to 8478.
      - 127.0.0.1:8478:8478
    volumes:
      - data:/data
      - models:/home/hearthkeep/.cache
    depends_on:
      postgres:
        condition: service_healthy
        required: false

  postgres:
    profiles: [postgres]
    image: pgvector/pgvector:pg17
    restart: unless-stopped
    environment:
      POSTGRES_USER: hearthkeep
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, hearthkeep]
      interval: 10s

volumes:
  data:
  models:
  postgres:
