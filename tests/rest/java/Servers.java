import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.logging.LogManager;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.options.Options;
import org.apache.paimon.predicate.CastTransform;
import org.apache.paimon.predicate.ConcatWsTransform;
import org.apache.paimon.predicate.FieldRef;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.predicate.UpperTransform;
import org.apache.paimon.rest.RESTCatalogServer;
import org.apache.paimon.rest.auth.AuthProviderFactory;
import org.apache.paimon.rest.responses.ConfigResponse;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowType;

/**
 * Runs Paimon's REST test server twice under the directory given, until standard input ends. It prints the address of
 * one that wants a bearer token, and then of one that checks DLF signatures.
 */
public final class Servers {
    private Servers() {}

    public static void main(String[] arguments) throws IOException {
        LogManager.getLogManager().reset();
        RESTCatalogServer bearer = start(arguments[0] + "/bearer", Map.of("token.provider", "bear", "token", "sesame"));
        guard(bearer);
        RESTCatalogServer signed =
                start(
                        arguments[0] + "/signed",
                        Map.of(
                                "token.provider", "dlf",
                                "uri", "http://127.0.0.1",
                                "dlf.region", "cn-hangzhou",
                                "dlf.access-key-id", "test-id",
                                "dlf.access-key-secret", "test-secret",
                                "dlf.security-token", "test-session"));
        System.out.println(bearer.getUrl() + " " + signed.getUrl());
        System.in.readAllBytes();
        System.exit(0);
    }

    private static RESTCatalogServer start(String directory, Map<String, String> access) throws IOException {
        ConfigResponse config = new ConfigResponse(new HashMap<>(Map.of("prefix", "paimon")), new HashMap<>());
        RESTCatalogServer server =
                new RESTCatalogServer(
                        directory, AuthProviderFactory.createAuthProvider(Options.fromMap(access)), config, "lake");
        server.start();
        return server;
    }

    /** Rules for guarded.people (id INT, name STRING, city STRING, code STRING), so that Paimon spells their JSON. */
    private static void guard(RESTCatalogServer server) {
        Identifier people = Identifier.create("guarded", "people");
        FieldRef id = new FieldRef(0, "id", DataTypes.INT());
        FieldRef name = new FieldRef(1, "name", DataTypes.STRING());
        FieldRef city = new FieldRef(2, "city", DataTypes.STRING());
        PredicateBuilder rows =
                new PredicateBuilder(
                        RowType.of(
                                new DataType[] {id.type(), name.type(), city.type()},
                                new String[] {"id", "name", "city"}));
        server.setRowFilterAuth(
                people,
                List.of(
                        PredicateBuilder.or(rows.between(0, 2, 5), rows.startsWith(1, BinaryString.fromString("z_"))),
                        rows.notEqual(new UpperTransform(List.of(city)), BinaryString.fromString("OSLO"))));
        server.setColumnMaskingAuth(
                people,
                Map.of(
                        "name", new UpperTransform(List.of(name)),
                        "city", new ConcatWsTransform(List.of(BinaryString.fromString("/"), city, BinaryString.fromString("x"))),
                        "code", new CastTransform(id, DataTypes.STRING())));
    }
}
