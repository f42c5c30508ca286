# The service on PostgreSQL. See docs/deployment.md.
name: skillrack

services:
  skillrack:
    build: .
    environment:
      SKILLRACK_DATABASE: postgres://skillrack:${POSTGRES_PASSWORD:?choose one of letters and digits}@postgres/skillrack
      # These pass through if they are set.
      SKILLRACK_MODEL:
      OPENAI_API_KEY:
      OPENAI_BASE_URL:
      ANTHROPIC_API_KEY:
      ANTHROPIC_BASE_URL:
      GEMINI_API_KEY:
      GEMINI_BASE_URL:
      OLLAMA_API_KEY:
      OLLAMA_HOST:
    ports:
      - 127.0.0.1:8750:8750
    depends_on:
      postgres:
        condition: service_healthy
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # The server gives requests under way 30 seconds.
    stop_grace_period: 35s
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: skillrack
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose one of letters and digits}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that makes the database listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, skillrack]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  postgres:
