time_zone: Europe/Berlin

connections:
  shop: ${env:SHOP}

loads:
  ods.orders:
    connection: shop
    table: orders
    watermark: changed_at
    key: order_id
    look_back: 2h
  ods.refunds:
    files: landing/refunds-*.csv

dimensions:
  dwd.customer:
    type: 2
    connection: shop
    table: customers
    key: customer_id
    surrogate: customer_key
    deletions: close

checks:
  ods.orders:
    - not_null: [customer_id, amount]
    - accepted_values: {column: status, values: [paid, cancelled]}
  dwd.sales:
    - unique: order_id
    - references: {column: customer_key, table: dwd.customer, to: customer_key}
  dwm.city_day:
    - row_count: {min: 1}
      where: day = '${DATE}'
      blocking: false

schedules:
  nightly:
    cron: 30 2 * * *
    retries: 2
