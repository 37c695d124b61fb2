# PostgreSQL, Spark and Airflow on one machine. Run ./make-env.sh first: no password has a default.
name: vte

x-build: &build
  context: ..
  dockerfile: docker/Dockerfile
  args:
    TORCH_INDEX: ${TORCH_INDEX:-}

x-spark: &spark
  build: {<<: *build, target: job}
  restart: unless-stopped
  environment:
    _SPARK_AUTH_SECRET: ${SPARK_SECRET:?run ./make-env.sh}
    # Tasks carry database passwords and report text, so Spark's traffic is authenticated and encrypted.
    SPARK_DAEMON_JAVA_OPTS: >-
      -Dspark.authenticate=true -Dspark.network.crypto.enabled=true -Dspark.master.rest.enabled=false
      -Dspark.worker.cleanup.enabled=true -Dspark.worker.cleanup.appDataTtl=3600

x-airflow: &airflow
  build: {<<: *build, target: airflow}
  restart: unless-stopped
  depends_on:
    airflow-init: {condition: service_completed_successfully}
  volumes: [airflow:/var/lib/airflow]
  environment: &airflow-environment
    AIRFLOW__API__SECRET_KEY: ${AIRFLOW_SECRET_KEY:?run ./make-env.sh}
    AIRFLOW__API_AUTH__JWT_SECRET: ${AIRFLOW_JWT_SECRET:?run ./make-env.sh}
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://airflow-api:8080/execution/
    AIRFLOW__CORE__EXECUTOR: LocalExecutor
    AIRFLOW__CORE__FERNET_KEY: ${AIRFLOW_FERNET_KEY:?run ./make-env.sh}
    AIRFLOW__CORE__PARALLELISM: "4"
    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS: admin:admin
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg2://airflow:${AIRFLOW_DB_PASSWORD:?run ./make-env.sh}@postgres/airflow

services:
  postgres:
    image: postgres:16
    restart: unless-stopped
    # Errors and their statements quote rows, so they stay out of the log.
    command: postgres -c log_min_messages=log -c log_min_error_statement=panic -c log_error_verbosity=terse
    shm_size: 1g
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run ./make-env.sh}
      WAREHOUSE_PASSWORD: ${WAREHOUSE_PASSWORD:?run ./make-env.sh}
      AIRFLOW_DB_PASSWORD: ${AIRFLOW_DB_PASSWORD:?run ./make-env.sh}
    ports: ["127.0.0.1:${WAREHOUSE_PORT:-5432}:5432"]
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./create-databases.sql:/docker-entrypoint-initdb.d/create-databases.sql:ro
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1]
      interval: 5s
      retries: 24

  spark-master:
    <<: *spark
    command: spark-class org.apache.spark.deploy.master.Master --host spark-master

  spark-worker:
    <<: *spark
    command: >-
      spark-class org.apache.spark.deploy.worker.Worker spark://spark-master:7077
      --cores ${WORKER_CORES:-2} --work-dir /var/lib/vte/work
    depends_on: [spark-master]
    deploy: {replicas: 2}

  airflow-init:
    <<: *airflow
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}
    environment:
      <<: *airflow-environment
      ADMIN_PASSWORD: ${AIRFLOW_ADMIN_PASSWORD:?run ./make-env.sh}
    # Without this file Airflow would make up a password and print it in its log.
    command:
      - sh
      - -ec
      - |
        printf '{"admin": "%s"}' "$$ADMIN_PASSWORD" > "$$AIRFLOW_HOME/simple_auth_manager_passwords.json.generated"
        airflow db migrate

  airflow-api:
    <<: *airflow
    command: airflow api-server
    ports: ["127.0.0.1:${AIRFLOW_PORT:-8080}:8080"]

  airflow-dags:
    <<: *airflow
    command: airflow dag-processor

  # The tasks, and so Spark's driver, run here.
  airflow-scheduler:
    <<: *airflow
    command: airflow scheduler --skip-serve-logs
    volumes: [airflow:/var/lib/airflow, vte:/var/lib/vte]
    environment:
      <<: *airflow-environment
      AIRFLOW_CONN_VTE_WAREHOUSE: &warehouse postgresql://vte:${WAREHOUSE_PASSWORD:?run ./make-env.sh}@postgres/warehouse
      VTE_WAREHOUSE_URL: *warehouse # for `docker compose exec airflow-scheduler vte ...`
      VTE_SOURCE_URL: ${VTE_SOURCE_URL:-}
      VTE_SOURCE_QUERY: ${VTE_SOURCE_QUERY:-}
      VTE_SOURCE_TIMEZONE: ${VTE_SOURCE_TIMEZONE:-}
      VTE_SPARK_MASTER: spark://spark-master:7077
      VTE_SPARK_CONF: >-
        {"spark.driver.host": "airflow-scheduler", "spark.network.crypto.enabled": true,
        "spark.authenticate": true, "spark.authenticate.secret": "${SPARK_SECRET:?run ./make-env.sh}"}

volumes:
  airflow:
  postgres:
  vte:
