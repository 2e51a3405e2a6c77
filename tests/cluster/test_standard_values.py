"""The casts, operators and functions of Spark SQL and PostgreSQL give the same on both engines."""

from engines import Agreement, is_close, listed

TEXTS = [
    "abc",
    "a,b,,c",
    "",
    " 12 ",
    "-7",
    "1.5",
    "1e3",
    "true",
    "NaN",
    "Straße",
    "ΟΔΟΣ",
    "a😀b",
    "a%c",
    "300",
]
MOMENTS = [
    "2024-02-29",
    "2024-1-5 1:02:03",
    "2024-03-31 02:30:00.1234",
    "1969-12-31 23:59:59.5",
    "0001-01-03",
    "9999-12-30 23:00:00",
]
COUNTS = ["0", "1", "2", "-1", "-3", "100", "2147483647"]


def texts(words):
    return [f"'{word}'" for word in words]


class Standard(Agreement):
    def fill(self, text, real, local, zoned):
        pick = self.random.randint
        self.table(
            s=(text, texts(TEXTS)),
            w=(text, texts(MOMENTS)),
            n=("int", COUNTS),
            b=(
                "bigint",
                [
                    "9223372036854775807",
                    "-5",
                    "0",
                    *(str(pick(-(10**12), 10**12)) for _ in range(9)),
                ],
            ),
            d=(
                "decimal(9,3)",
                [
                    "0",
                    "2.5",
                    "-2.5",
                    "0.125",
                    *(f"{pick(-999999, 999999)}.{pick(0, 999)}" for _ in range(20)),
                ],
            ),
            e=(
                "decimal(30,10)",
                [
                    "0",
                    "1",
                    "0.0000000003",
                    *(f"{pick(-(10**15), 10**15)}.{pick(0, 10**9)}" for _ in range(9)),
                ],
            ),
            f=(
                real,
                texts(["0", "2.5", "-0.4", "2.675", "1e7", "1e-5", "123456.789", "3e9", "1e19"]),
            ),
            y=("date", texts(word[:10] for word in MOMENTS if ":" not in word)),
            l=(local, texts(MOMENTS)),
            z=(zoned, texts(MOMENTS)),
        )

    SHARED = listed("""
            n + n; n * n; b - n; b * b; n % n; b / n; d + e; d * e; d / e; e / d; e * e; d / n;
            d % n; f + d; f / n; -f; -d; abs(n); abs(e); round(d); round(d, 1); round(e, -2);
            round(f); floor(d); ceil(d); floor(f); ceil(f); sign(f); sqrt(f); greatest(n, b);
            n << 3; CAST(d AS int); CAST(f AS int); CAST(f AS bigint); CAST(b AS int);
            CAST(f AS decimal(20,2)); CAST(e AS decimal(12,1)); CAST(s AS int);
            CAST(s AS decimal(5,1)); CAST(s AS boolean); CAST(d AS varchar(20)); CAST(w AS date);
            CAST(w AS timestamp); CAST(l AS varchar(30)); CAST(z AS varchar(40));
            CAST(z AS date); CAST(y AS timestamp); length(s); octet_length(s); upper(s);
            lower(s); substring(s, n, 2); substr(s, 2); left(s, n); right(s, n); trim(s);
            btrim(s, 'ac'); lpad(s, 5, 'xy'); rpad(s, 2); reverse(s); replace(s, 'b', '--');
            translate(s, 'ab', 'x'); position('b' IN s); split_part(s, ',', n); ascii(s); md5(s);
            concat(s, w); concat_ws('-', s, w); s || w; s LIKE 'a%'; s ILIKE '_B%'; s LIKE s;
            y + n; y - 1; l + INTERVAL '1' MONTH; z - INTERVAL '36' HOUR; y + INTERVAL '2' DAY;
            date_trunc('week', l); date_trunc('hour', z); extract(year FROM z);
            extract(dow FROM y); extract(doy FROM l); extract(week FROM y);
            extract(second FROM l); make_date(2024, n, 29)""")


class SparkSql(Standard):
    dialect = "spark"
    OWN = listed("""
            n DIV 2; b DIV n; d DIV 0.5; pmod(n, 7); try_add(n, n); try_divide(d, e);
            try_multiply(b, b); bround(d, 2); round(f, 2); floor(d, 1); try_cast(s AS int);
            try_cast(s AS double); try_cast(s AS date); try_cast(s AS timestamp);
            try_cast(b AS tinyint); CAST(f AS string); CAST(z AS bigint); CAST(d AS timestamp);
            CAST(s AS binary); isnan(f); bin(b); conv(s, 16, 10); bit_count(b); factorial(n);
            width_bucket(f, 0, 10, 5); initcap(s); instr(s, 'b'); locate('b', s, n);
            contains(s, 'b'); startswith(s, 'a'); substring_index(s, ',', 2);
            find_in_set('b', s); elt(n, s, w); chr(n + 64); levenshtein(s, 'abd'); sha2(s, 256);
            crc32(s); hex(s); base64(s); repeat(s, n % 3); s RLIKE '^a.+c$';
            regexp_replace(s, '([a-b])', '<$1>'); regexp_extract(w, '([0-9]+)-([0-9]+)', 2);
            format_number(d, 1); year(w); hour(z); weekday(y); dayofweek(l); dayname(y);
            date_add(y, n); date_sub(y, n); datediff(y, w); add_months(y, n); last_day(y);
            next_day(y, 'TU'); months_between(l, y); trunc(y, 'MM');
            timestampadd(DAY, n % 200, z); timestampadd(MINUTE, n % 200, l);
            timestampdiff(MONTH, l, y); unix_seconds(z); unix_millis(z); timestamp_millis(b);
            from_utc_timestamp(z, 'Asia/Shanghai'); date_format(z, 'EEE d MMM yyyy, HH:mm');
            from_unixtime(n); unix_timestamp(w, 'yyyy-MM-dd'); to_date(w, 'yyyy-MM-dd');
            try_to_timestamp(w, 'yyyy-M-d H:mm:ss')""")

    def test_values(self):
        self.fill("string", "double", "timestamp_ntz", "timestamp")
        self.agree([*self.SHARED, *self.OWN])
        self.agree(
            listed("""
            exp(d / 10000); ln(f); log10(f); log2(f); power(f, 0.5); atan(f); cbrt(f)"""),
            is_close,
        )

    def test_older_rules(self):
        self.fill("string", "double", "timestamp_ntz", "timestamp")
        self.on_both("SET spark.sql.ansi.enabled = false")
        self.addCleanup(self.on_both, "SET spark.sql.ansi.enabled = true")
        self.agree(
            listed("""
            n + n; b * b; b + b; f / n; d / n; n % n; n DIV n; e * e * e; CAST(s AS int);
            CAST(s AS double); CAST(s AS date); CAST(b AS smallint); CAST(f AS int);
            CAST(e AS int); CAST(e AS decimal(5,1)); elt(n, s, w); make_date(2024, n, 29);
            to_date(w, 'yyyy-MM-dd')""")
        )

    def test_another_zone(self):
        self.fill("string", "double", "timestamp_ntz", "timestamp")
        self.on_both("SET TIME ZONE 'Europe/Berlin'")
        self.addCleanup(self.on_both, "SET TIME ZONE 'UTC'")
        self.agree(
            listed("""
            CAST(w AS timestamp); CAST(l AS timestamp); CAST(z AS string); hour(z);
            z + INTERVAL '1' DAY; date_trunc('day', z); date_format(z, 'HH:mm')""")
        )

    def test_arrays(self):
        self.fill("string", "double", "timestamp_ntz", "timestamp")
        self.agree(
            listed("""
            split(s, ','); size(split(s, ',')); split(s, ',')[1]; element_at(split(s, ','), n);
            try_element_at(array(n, 5), n); array(b, NULL, n); array(d, 1); array(y);
            array(s, w); array_contains(split(s, ','), 'b'); sort_array(array(n, 2, NULL));
            array_distinct(array(n, 1, 1)); concat_ws('-', split(s, ','), w);
            array_join(split(s, ','), '+'); array_max(array(b, n));
            regexp_extract_all(w, '([0-9]+)')""")
        )
        self.agree_on_queries(
            [
                "SELECT id, pos, col FROM {t} LATERAL VIEW posexplode(split(s, ',')) x "
                "ORDER BY id, pos",
                "SELECT id, c FROM {t} LATERAL VIEW OUTER explode(array(n, id)) x AS c "
                "ORDER BY id, c",
                "SELECT n, sort_array(collect_list(b)), collect_set(s), max_by(w, id), "
                "min_by(d, id), count(DISTINCT s, w) FROM {t} GROUP BY n ORDER BY n",
            ]
        )


class Postgres(Standard):
    dialect = "postgres"

    def test_values(self):
        self.fill("text", "double precision", "timestamp", "timestamptz")
        self.agree(
            [
                *self.SHARED,
                *listed("""
            trunc(d, 1); trunc(f); y - y; extract(epoch FROM z); extract(isodow FROM y);
            s ~ '^a.*c$'; s !~* 'AB'; starts_with(s, 'a'); strpos(s, 'c')"""),
            ]
        )
