# DEFERD_TOKEN=secret docker compose -f docker/compose.yaml up --build --scale deferd=4
name: deferd
services:
  deferd:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    image: deferd
    deploy:
      replicas: 2
    environment:
      DEFERD_TOKEN: ${DEFERD_TOKEN:?set DEFERD_TOKEN to a secret}
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 70s # a running frame may take a minute
    restart: unless-stopped

  proxy:
    image: haproxy:lts
    command: [haproxy, -f, /etc/deferd/haproxy.cfg, -f, /etc/deferd/replicas.cfg]
    volumes:
      - ./haproxy.cfg:/etc/deferd/haproxy.cfg:ro
      - ./replicas.cfg:/etc/deferd/replicas.cfg:ro
    environment:
      PROXY_TCP: ":7450"
      PROXY_HTTP: ":7451"
    ports:
      - ${DEFERD_PUBLISH:-127.0.0.1}:7450:7450
      - ${DEFERD_PUBLISH:-127.0.0.1}:7451:7451
    depends_on:
      deferd:
        condition: service_healthy
    restart: unless-stopped
