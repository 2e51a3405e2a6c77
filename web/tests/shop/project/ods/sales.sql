DELETE ods.sales WHERE day = '${DATE}';
INSERT ods.sales SELECT id, day, store, product, quantity FROM till WHERE day = '${DATE}';
