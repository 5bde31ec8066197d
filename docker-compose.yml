x-shared: &shared
  image: peergrad:local
  init: true
  stop_grace_period: 5s
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: [no-new-privileges]

services:
  orchestrator:
    <<: *shared
    build: .
    command: [orchestrator, --host, 0.0.0.0, --state-dir, /results, --first-run]
    environment:
      PEERGRAD_TOKEN: ${PEERGRAD_TOKEN:-}
      PEERGRAD_TOKEN_FILE: /token/token
      PEERGRAD_PLUGIN: /plugins
      PEERGRAD_DATA_DIR: /data
      # The port is on loopback, and the nodes are on Compose's own network.
      PEERGRAD_PLAIN_HTTP: 'true'
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - results:/results
      - token:/token
      - ./data:/data:ro
      - ./plugins:/plugins:ro

  # Each replica is one agent, named by its host name, with its checkpoints in its own container.
  node:
    <<: *shared
    pull_policy: never
    depends_on: [orchestrator]
    deploy:
      replicas: 8
    command: [node, --orchestrator, 'http://orchestrator:8080']
    environment:
      PEERGRAD_TOKEN_FILE: /token/token
      PEERGRAD_PLUGIN: /plugins
      PEERGRAD_DATA_DIR: /data
      PEERGRAD_PLAIN_HTTP: 'true'
      PEERGRAD_LOG_LEVEL: warn
    volumes:
      - token:/token:ro
      - ./data:/data:ro
      - ./plugins:/plugins:ro
    # A node has no results, and would otherwise leave an empty volume behind.
    tmpfs: [/results]

volumes:
  results:
  token:
