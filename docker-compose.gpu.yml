# docker compose -f docker-compose.yml -f docker-compose.gpu.yml up --wait
services:
  translator:
    image: shopglot:gpu
    build:
      context: .
      target: gpu
    environment:
      SHOPGLOT_DEVICE: cuda  # not auto: a missing GPU should stop the start, not slow the store
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
