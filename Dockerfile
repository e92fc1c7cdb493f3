# Untested: this has not been built with a Docker engine. docs/installing.md describes it.
FROM python:3.13-slim

ARG EXTRAS=slack,telegram,discord,matrix
RUN case "$EXTRAS" in *browser*) \
      apt-get update && apt-get install -y --no-install-recommends chromium && rm -rf /var/lib/apt/lists/* ;; \
    esac
COPY . /source
RUN pip install --no-cache-dir "/source[$EXTRAS]" \
 && useradd --create-home intentd \
 && install -d -o intentd -m 700 /data

USER intentd
WORKDIR /home/intentd
ENV INTENTD_HOME=/data INTENTD_HOST=0.0.0.0
VOLUME /data
EXPOSE 8487
ENTRYPOINT ["intentd"]
CMD ["up"]
