/* The wire forms that a server reads and a client writes, or the reverse, are each other's inverse. */
#include "catalog/rest/wire/changes.h"
#include "catalog/rest/wire/forms.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* With ' for ". */
static json_t *parse(const char *text) {
    CN_AUTO_FREE char *quoted = strdup(text);
    for (char *at = quoted; (at = strchr(at, '\''));) *at = '"';
    json_t *json = json_loads(quoted, 0, NULL);
    assert_non_null(json);
    return json;
}

static void every_schema_change_comes_back_as_it_was(void **state) {
    (void)state;
    CN_AUTO(cn_arena) arena = {0};
    json_auto_t *given =
        parse("[{'action':'setOption','key':'k','value':'v'}, {'action':'removeOption','key':'k'},"
              " {'action':'updateComment','comment':null},"
              " {'action':'addColumn','fieldNames':['a','b'],'comment':'c','dataType':{'type':'ROW','fields':"
              "  [{'id':0,'name':'x','type':'INT'}]},'move':{'fieldName':'b','referenceFieldName':'z','type':'AFTER'}},"
              " {'action':'renameColumn','fieldNames':['a'],'newName':'b'}, {'action':'dropColumn','fieldNames':['a']},"
              " {'action':'updateColumnType','fieldNames':['a'],'newDataType':'BIGINT','keepNullability':true},"
              " {'action':'updateColumnNullability','fieldNames':['a'],'newNullability':true},"
              " {'action':'updateColumnComment','fieldNames':['a'],'newComment':'c'},"
              " {'action':'updateColumnDefaultValue','fieldNames':['a'],'newDefaultValue':'1'},"
              " {'action':'updateColumnPosition','move':{'fieldName':'a','referenceFieldName':null,'type':'FIRST'}},"
              " {'action':'dropPrimaryKey'}]");
    cn_schema_changes changes;
    assert_int_equal(cn_rest_changes_from_json(given, &arena, &changes, NULL), CENOTE_OK);
    for (size_t i = 0; i < changes.count; i++) assert_int_equal(changes.items[i].action, i);
    json_auto_t *again = cn_rest_changes_to_json(changes);
    assert_true(json_equal(given, again));
}

static void a_change_that_lacks_a_part_is_refused(void **state) {
    (void)state;
    static const char *const lists[] = {"{}",
                                        "[1]",
                                        "[{'action':'explode'}]",
                                        "[{'action':'setOption','key':'k'}]",
                                        "[{'action':'dropColumn','fieldNames':[]}]",
                                        "[{'action':'addColumn','fieldNames':['a']}]",
                                        "[{'action':'addColumn','fieldNames':['a'],'dataType':7}]",
                                        "[{'action':'updateColumnPosition'}]",
                                        "[{'action':'updateColumnPosition','move':{'fieldName':'a','type':'AFTER'}}]"};
    for (size_t i = 0; i < CN_COUNT(lists); i++) {
        CN_AUTO(cn_arena) arena = {0};
        json_auto_t *given = parse(lists[i]);
        assert_int_not_equal(cn_rest_changes_from_json(given, &arena, &(cn_schema_changes){0}, NULL), CENOTE_OK);
    }
}

static void minus_one_is_unknown_except_in_a_commit(void **state) {
    (void)state;
    CN_AUTO(cn_arena) arena = {0};
    json_auto_t *given = parse("[{'spec':{'p':'a'},'recordCount':-1,'fileSizeInBytes':5,'fileCount':-1,"
                               "'lastFileCreationTime':9,'totalBuckets':-1}]");
    for (int are_deltas = 0; are_deltas < 2; are_deltas++) {
        cn_partitions partitions;
        assert_int_equal(cn_rest_partitions_from_json(given, are_deltas, &arena, &partitions, NULL), CENOTE_OK);
        assert_true(partitions.items->file_count == (are_deltas ? -1 : CN_ABSENT));
        json_auto_t *again = cn_rest_partitions_to_json(partitions);
        assert_true(json_equal(given, again));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_schema_change_comes_back_as_it_was),
        cmocka_unit_test(a_change_that_lacks_a_part_is_refused),
        cmocka_unit_test(minus_one_is_unknown_except_in_a_commit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
