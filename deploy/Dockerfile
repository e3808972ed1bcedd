# Build from the top of the checkout: docker build -f deploy/Dockerfile -t hearthkeep .
FROM python:3.12-slim-bookworm

# Debian keeps only its newest Chromium, so a pinned version would soon fail to install.
RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium tini \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /opt/hearthkeep
COPY deploy/requirements.txt deploy/
RUN pip install --no-cache-dir --no-deps -r deploy/requirements.txt
COPY pyproject.toml README.md ./
COPY bot bot/
COPY adapters adapters/
COPY skills skills/
COPY store store/
RUN pip install --no-cache-dir --no-deps . \
    && useradd --uid 1000 --create-home hearthkeep \
    && install -d -m 0700 -o hearthkeep -g hearthkeep /data /home/hearthkeep/.cache

USER 1000
WORKDIR /data
ENV HEARTHKEEP_DATA=/data HOME=/home/hearthkeep PYTHONUNBUFFERED=1
# The second volume keeps the downloaded embedding model.
VOLUME ["/data", "/home/hearthkeep/.cache"]
HEALTHCHECK --interval=60s --timeout=30s --start-period=60s CMD ["hearthkeep", "health"]
# tini reaps the processes that Chromium leaves behind.
ENTRYPOINT ["tini", "--", "hearthkeep"]
CMD ["run", "--headless"]
