# Build from the root of the repository. Target `job` holds the vte command and Spark; `airflow` adds Airflow, apart.
FROM python:3.11-slim-bookworm AS build
ENV PIP_NO_CACHE_DIR=1 PIP_CONSTRAINT=/src/constraints.txt
WORKDIR /src
COPY constraints.txt ./
# Empty takes pip's usual torch, which on x86-64 is the CUDA build. PyTorch's CPU index makes a much smaller image.
ARG TORCH_INDEX=""
RUN python -m venv /opt/vte && /opt/vte/bin/pip install ${TORCH_INDEX:+--extra-index-url "$TORCH_INDEX"} torch
COPY pyproject.toml README.md LICENSE ./
COPY dags dags
COPY jobs jobs
COPY sql sql
COPY vte_models vte_models
RUN /opt/vte/bin/pip install . pymysql

FROM python:3.11-slim-bookworm AS job
# gcc is for torch, which compiles its fused GPU kernels on first use.
RUN apt-get update \
    && apt-get install -y --no-install-recommends gcc libc6-dev openjdk-17-jre-headless procps tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 vte \
    && install -d -o vte -g vte -m 700 /var/lib/vte /var/lib/airflow
COPY --from=build /opt/vte /opt/vte
# The embedded database would vanish with the container, so a warehouse must be named.
ENV PATH=/opt/vte/bin:$PATH VTE_HOME=/var/lib/vte VTE_EMBEDDED=false
USER 10001
WORKDIR /home/vte
ENTRYPOINT ["tini", "--"]
CMD ["vte", "--help"]

FROM job AS airflow
USER root
COPY constraints.txt /opt/constraints.txt
RUN /usr/local/bin/python -m venv /opt/airflow \
    && /opt/airflow/bin/pip install --no-cache-dir --constraint /opt/constraints.txt \
        apache-airflow asyncpg psycopg2-binary
COPY dags /opt/dags
ENV PATH=/opt/airflow/bin:$PATH \
    AIRFLOW_HOME=/var/lib/airflow \
    AIRFLOW__CORE__DAGS_FOLDER=/opt/dags \
    AIRFLOW__CORE__LOAD_EXAMPLES=false \
    AIRFLOW__VTE__COMMAND=/opt/vte/bin/vte
USER 10001
CMD ["airflow", "version"]
