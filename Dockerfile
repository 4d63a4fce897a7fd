# One image for `plait serve` and `plait worker`.
FROM node:22-slim AS front-end
WORKDIR /source/studio
COPY studio .
RUN npm ci --no-audit --no-fund && npm run build

FROM python:3.12-slim AS build
WORKDIR /source
COPY . .
COPY --from=front-end /source/src/plait/server/static src/plait/server/static
RUN python -m venv /opt/plait \
 && /opt/plait/bin/pip install --no-cache-dir --constraint requirements/dev.txt ".[cluster]"

FROM python:3.12-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends bubblewrap git \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --create-home --uid 1000 plait
COPY --from=build /opt/plait /opt/plait
ENV PATH=/opt/plait/bin:$PATH PLAIT_HOME=/home/plait/settings
USER plait
RUN mkdir $PLAIT_HOME
EXPOSE 7529
ENTRYPOINT ["plait"]
CMD ["serve", "/flows", "--host", "0.0.0.0"]
