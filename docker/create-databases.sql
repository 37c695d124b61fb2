-- Run once by psql when the postgres volume is new. Neither account can open the other's database.
\getenv warehouse_password WAREHOUSE_PASSWORD
\getenv airflow_password AIRFLOW_DB_PASSWORD

create role vte login password :'warehouse_password';
create role airflow login password :'airflow_password';
create database warehouse owner vte;
create database airflow owner airflow;
revoke all on database warehouse, airflow from public;
