INSERT OVERWRITE TABLE app.top_cities SELECT city, sum(revenue) FROM dwm.city_days GROUP BY city;
