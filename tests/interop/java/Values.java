import java.math.BigDecimal;
import java.math.MathContext;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericArray;
import org.apache.paimon.data.GenericMap;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalMap;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.DecimalType;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.MultisetType;
import org.apache.paimon.types.RowType;

/** Converts between Paimon's values and the JSON encoding of `cenote read --format jsonl`, with maps as pairs. */
final class Values {
    private Values() {}

    /** A field that the JSON object lacks is null. */
    static GenericRow row(JsonNode json, RowType type) {
        GenericRow row = new GenericRow(type.getFieldCount());
        for (int i = 0; i < type.getFieldCount(); i++) {
            row.setField(i, value(json.get(type.getFields().get(i).name()), type.getTypeAt(i)));
        }
        return row;
    }

    static Object value(JsonNode json, DataType type) {
        if (json == null || json.isNull()) {
            return null;
        }
        String text = json.asText();
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> json.booleanValue();
            case TINYINT -> Byte.valueOf(text);
            case SMALLINT -> Short.valueOf(text);
            case INTEGER -> Integer.valueOf(text);
            case BIGINT -> Long.valueOf(text);
            case FLOAT -> Float.valueOf(text);
            case DOUBLE -> Double.valueOf(text);
            case DECIMAL -> decimal(text, (DecimalType) type);
            case CHAR, VARCHAR -> BinaryString.fromString(text);
            case BINARY, VARBINARY -> HexFormat.of().parseHex(text);
            case DATE -> (int) LocalDate.parse(text).toEpochDay();
            case TIME_WITHOUT_TIME_ZONE -> (int) (LocalTime.parse(text).toNanoOfDay() / 1_000_000);
            case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                    Timestamp.fromLocalDateTime(LocalDateTime.parse(text.replace("Z", "")));
            case ARRAY -> array(json, ((ArrayType) type).getElementType());
            case MAP, MULTISET -> map(json, asMap(type));
            case ROW -> row(json, (RowType) type);
            default -> NewerValues.value(json, type);
        };
    }

    static Object json(Object value, DataType type) {
        if (value == null) {
            return null;
        }
        return switch (type.getTypeRoot()) {
            case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT -> value;
            case FLOAT -> Float.isFinite((Float) value) ? (Object) shortest((Float) value) : value.toString();
            case DOUBLE -> Double.isFinite((Double) value) ? value : value.toString();
            case DECIMAL -> ((Decimal) value).toBigDecimal().toPlainString();
            case CHAR, VARCHAR -> value.toString();
            case BINARY, VARBINARY -> HexFormat.of().formatHex((byte[]) value);
            case DATE -> LocalDate.ofEpochDay((Integer) value).toString();
            case TIME_WITHOUT_TIME_ZONE ->
                    DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofNanoOfDay((Integer) value * 1_000_000L));
            case TIMESTAMP_WITHOUT_TIME_ZONE -> timestampText((Timestamp) value);
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> timestampText((Timestamp) value) + "Z";
            case ARRAY -> items((InternalArray) value, ((ArrayType) type).getElementType());
            case MAP, MULTISET -> pairs((InternalMap) value, asMap(type));
            case ROW -> fields((InternalRow) value, (RowType) type);
            default -> NewerValues.json(value, type);
        };
    }

    /** A multiset is stored as a map from each element to its count. */
    private static MapType asMap(DataType type) {
        return type instanceof MultisetType set ? DataTypes.MAP(set.getElementType(), DataTypes.INT()) : (MapType) type;
    }

    private static Decimal decimal(String text, DecimalType type) {
        Decimal decimal = Decimal.fromBigDecimal(new BigDecimal(text), type.getPrecision(), type.getScale());
        if (decimal == null) {
            throw new IllegalArgumentException(text + " does not fit " + type);
        }
        return decimal;
    }

    private static GenericArray array(JsonNode json, DataType element) {
        List<Object> items = new ArrayList<>();
        json.forEach(item -> items.add(value(item, element)));
        return new GenericArray(items.toArray());
    }

    private static GenericMap map(JsonNode json, MapType type) {
        Map<Object, Object> entries = new LinkedHashMap<>();
        if (json.isObject()) {
            for (String key : (Iterable<String>) json::fieldNames) {
                entries.put(BinaryString.fromString(key), value(json.get(key), type.getValueType()));
            }
        } else {
            for (JsonNode pair : json) {
                entries.put(value(pair.get(0), type.getKeyType()), value(pair.get(1), type.getValueType()));
            }
        }
        return new GenericMap(entries);
    }

    /** The number with the fewest digits that is still this float. Before Java 19, Float.toString may give more. */
    private static double shortest(float value) {
        for (int digits = 1; value != 0; digits++) {
            BigDecimal rounded = new BigDecimal(value).round(new MathContext(digits));
            if (Float.parseFloat(rounded.toString()) == value) {
                return Double.parseDouble(rounded.toString());
            }
        }
        return value;
    }

    private static String timestampText(Timestamp value) {
        return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(value.toLocalDateTime());
    }

    private static List<Object> items(InternalArray array, DataType element) {
        InternalArray.ElementGetter getter = InternalArray.createElementGetter(element);
        List<Object> items = new ArrayList<>();
        for (int i = 0; i < array.size(); i++) {
            items.add(json(getter.getElementOrNull(array, i), element));
        }
        return items;
    }

    private static List<Object> pairs(InternalMap map, MapType type) {
        List<Object> keys = items(map.keyArray(), type.getKeyType());
        List<Object> values = items(map.valueArray(), type.getValueType());
        List<Object> pairs = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            pairs.add(Arrays.asList(keys.get(i), values.get(i)));
        }
        return pairs;
    }

    private static Map<String, Object> fields(InternalRow row, RowType type) {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (int i = 0; i < type.getFieldCount(); i++) {
            Object value = InternalRow.createFieldGetter(type.getTypeAt(i), i).getFieldOrNull(row);
            fields.put(type.getFields().get(i).name(), json(value, type.getTypeAt(i)));
        }
        return fields;
    }
}
