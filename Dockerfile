# Untested: this image has never been built, for want of a Docker engine.
FROM node:26-bookworm-slim AS node

FROM python:3.15-slim-bookworm AS build
# The wheel's build hook bundles the front end with npm.
COPY --from=node /usr/local/bin/node /usr/local/bin/node
COPY --from=node /usr/local/lib/node_modules /usr/local/lib/node_modules
RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm
COPY . /source
RUN python -m venv /venv \
 && /venv/bin/pip install --no-cache-dir -c /source/constraints.txt "/source[cluster,mturk]"

FROM python:3.15-slim-bookworm
COPY --from=build /venv /venv
RUN useradd --create-home earmark && install -d -o earmark -m 700 /data
USER earmark
ENV PATH=/venv/bin:$PATH EARMARK_HOME=/data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["earmark"]
CMD ["serve", "--host", "0.0.0.0"]
