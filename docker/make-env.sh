#!/bin/sh
# Writes random passwords to docker/.env, for its owner's eyes alone. An existing file is kept.
set -eu
cd "$(dirname "$0")"
umask 077
if [ -e .env ]; then
    echo "docker/.env is there already, and the databases may hold its passwords. Nothing was changed."
    exit 0
fi

# 32 random bytes, in letters that are safe in a URL.
secret() { head -c 32 /dev/urandom | base64 | tr '+/' '-_'; }

for name in POSTGRES_PASSWORD WAREHOUSE_PASSWORD AIRFLOW_DB_PASSWORD AIRFLOW_ADMIN_PASSWORD AIRFLOW_SECRET_KEY \
    AIRFLOW_FERNET_KEY SPARK_SECRET; do
    echo "$name=$(secret)"
done > .env
echo "AIRFLOW_JWT_SECRET=$(secret)$(secret)" >> .env
echo "Wrote docker/.env. Airflow's user is admin, with the password in AIRFLOW_ADMIN_PASSWORD."
