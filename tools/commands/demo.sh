# Build, then write, upsert, query and time-travel a table in a local directory
need_packages build
configure release
compile release cenote

folder=build/demo
rm -rf $folder
mkdir -p $folder
PATH=$PWD/build:$PATH
cd $folder
unset CENOTE_WAREHOUSE

# step TITLE COMMAND: shows the command as it would be typed, then runs it.
step() {
    printf '\n# %s\n$ %s\n' "$1" "$2"
    eval "$2"
}
cenote() { command cenote --warehouse warehouse "$@"; }

awk 'BEGIN {
    split("Lisbon Oslo Quito Seoul", cities)
    print "id,city,amount,status"
    for (id = 1; id <= 1000000; id++)
        printf "%d,%s,%d.%02d,placed\n", id, cities[id % 4 + 1], id * 7919 % 500, id % 100
}' >orders.csv
cat >changes.jsonl <<'ROWS'
{"id": 2, "city": "Quito", "amount": "338.02", "status": "shipped"}
{"id": 3, "city": "Seoul", "amount": "0.00", "status": "refunded"}
{"id": 1000001, "city": "Oslo", "amount": "12.50", "status": "placed"}
ROWS

step "Create a table with a primary key" \
    "cenote create shop.orders --primary-key id --set bucket=2 \\
    --schema 'id BIGINT, city STRING, amount DECIMAL(10,2), status STRING'"
step "Write a million rows of CSV as one commit" "cenote write shop.orders orders.csv"
step "Upsert: two orders change and one is new" "cenote write shop.orders changes.jsonl"
step "Read the merged rows" "cenote read shop.orders --where 'id <= 4 OR id > 1000000'"
step "Read the same orders as they were at the first snapshot" "cenote read shop.orders --where 'id <= 4' --snapshot 1"
step "Count" "cenote read shop.orders --where \"city = 'Oslo' AND amount > 400\" --count"
step "See what a look-up by key touches and skips" "cenote explain shop.orders --where 'id = 3'"
step "Show the history" "cenote log shop.orders"
printf '\nThis is an ordinary Paimon table, in %s. To go on:\n  build/cenote -w %s describe shop.orders\n' \
    "$folder/warehouse/shop.db/orders" "$folder/warehouse"
