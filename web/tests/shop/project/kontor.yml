name: shop
time_zone: UTC

checks:
  dwd.sales:
    - not_null: city
    - unique: id

schedules:
  # Switched off, so that no test meets a run that the clock has started.
  nightly:
    cron: "30 2 * * *"
    enabled: false
