# SHOPGLOT_CATALOG=products.csv docker compose up --wait; see docs/deployment.md.
name: shopglot

x-confined: &confined
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local  # rotates, unlike the default

x-shopglot: &shopglot
  <<: *confined
  image: shopglot:cpu  # built once, by the index service
  pull_policy: never
  init: true

x-server: &server
  <<: *shopglot
  restart: unless-stopped
  stop_grace_period: 30s  # a drain takes at most 10 s a port, and the gateway has two

x-stage: &stage
  <<: *server
  volumes:
    - index:/var/lib/shopglot:ro
  depends_on:
    index:
      condition: service_completed_successfully
      restart: true
  labels:
    # Another catalog changes this label, which makes `up` replace the container.
    shopglot.catalog: &catalog ${SHOPGLOT_CATALOG:-./assets/demo/catalog.tsv}

x-healthcheck: &healthcheck
  interval: 15s
  timeout: 10s
  retries: 3
  start_period: 120s
  start_interval: 2s

services:
  index:
    <<: *shopglot
    build:
      context: .
      target: cpu
    # A folder inside the volume: `index` replaces it by renaming, which a mount point refuses.
    command: [index, /input/catalog, --out, /var/lib/shopglot/index]
    network_mode: none
    volumes:
      - index:/var/lib/shopglot
      - type: bind
        source: *catalog
        target: /input/catalog
        read_only: true
        bind:
          create_host_path: false

  redis:
    <<: *confined
    image: redis:8-alpine
    user: redis
    command: [redis-server, --bind, 0.0.0.0, --port, "6379", --protected-mode, "no", --save, "",
              --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]
    restart: unless-stopped
    healthcheck:
      <<: *healthcheck
      test: [CMD, redis-cli, -e, -p, "6379", ping]

  corrector:
    <<: *stage
    command: [serve, corrector, --catalog, /var/lib/shopglot/index, --port, "50051"]
    healthcheck:
      <<: *healthcheck
      test: [CMD, shopglot, health, "127.0.0.1:50051"]

  translator:
    <<: *stage
    command: [serve, translator, --catalog, /var/lib/shopglot/index, --port, "50052"]
    environment:
      SHOPGLOT_DEVICE: cpu
    healthcheck:
      <<: *healthcheck
      test: [CMD, shopglot, health, "127.0.0.1:50052"]

  search:
    <<: *stage
    command: [serve, search, --catalog, /var/lib/shopglot/index, --port, "50053"]
    healthcheck:
      <<: *healthcheck
      test: [CMD, shopglot, health, "127.0.0.1:50053"]

  gateway:
    <<: *server
    command: [serve, gateway, --port, "50050", --http-port, "8080"]
    environment:
      SHOPGLOT_CORRECTOR: corrector:50051
      SHOPGLOT_TRANSLATOR: translator:50052
      SHOPGLOT_SEARCH: search:50053
      SHOPGLOT_REDIS: redis://redis:6379
      SHOPGLOT_LANG: ${SHOPGLOT_LANG:-es}
    ports: &ports
      - 127.0.0.1:${SHOPGLOT_PORT:-50050}:50050
      - 127.0.0.1:${SHOPGLOT_HTTP_PORT:-8080}:8080
    depends_on:
      corrector: &healthy
        condition: service_healthy
      translator: *healthy
      search: *healthy
      redis: *healthy
    healthcheck: &gateway-health
      <<: *healthcheck
      test: [CMD, shopglot, health, "127.0.0.1:50050"]

  # In place of the five above: docker compose up --wait single
  single:
    <<: *stage
    profiles: [single]
    command: [serve, all, --catalog, /var/lib/shopglot/index, --port, "50050", --http-port, "8080"]
    environment:
      SHOPGLOT_DEVICE: cpu
      SHOPGLOT_LANG: ${SHOPGLOT_LANG:-es}
    ports: *ports
    healthcheck: *gateway-health

  loadtest:
    <<: *shopglot
    profiles: [loadtest]
    command: [loadtest, --gateway, "gateway:50050", --queries, /input/queries,
              --duration, "${LOADTEST_DURATION:-30}", --rate, "${LOADTEST_RATE:-100}",
              --out, /home/shopglot/loadtest]
    volumes:
      - type: bind
        source: ${LOADTEST_QUERIES:-./assets/demo/pairs_es.tsv}
        target: /input/queries
        read_only: true
        bind:
          create_host_path: false
    depends_on:
      gateway: *healthy

volumes:
  index:
