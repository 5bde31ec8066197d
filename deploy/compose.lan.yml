# Opens the orchestrator to the LAN, for nodes on other machines:
#   docker compose -f docker-compose.yml -f deploy/compose.lan.yml up
services:
  orchestrator:
    environment:
      PEERGRAD_PLAIN_HTTP: !reset null
    ports: !override
      - 8080:8080
  # Other machines cannot reach nodes on Compose's own network.
  node:
    environment:
      PEERGRAD_PLAIN_HTTP: !reset null
    deploy:
      replicas: 0
