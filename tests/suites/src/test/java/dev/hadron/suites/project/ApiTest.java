package dev.hadron.suites.project;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertLinesMatch;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.ToolProvider;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The exported API is what api.txt lists. With {@code -Dhadron.test.regenerate=true}, this rewrites
 * it.
 */
@Tag("project")
class ApiTest {
  private static final Path ROOT = Path.of("../..");
  private static final Path LISTING = ROOT.resolve("api.txt");
  private static final List<String> MODULES =
      List.of(
          "engine-core",
          "engine-dnnl",
          "engine-cuda",
          "gluon-api",
          "profiler",
          "distributed",
          "tests/kit");
  private static final Pattern EXPORT = Pattern.compile("exports ([\\w.]+);");
  private static final Pattern QUALIFIER =
      Pattern.compile("\\b(?:dev\\.hadron|java)(?:\\.[a-z]+)*\\.");

  private record Source(Path file, String className) {}

  private static List<Source> exportedSources() throws IOException {
    var sources = new ArrayList<Source>();
    for (String module : MODULES) {
      Path java = ROOT.resolve(module).resolve("src/main/java");
      for (var export :
          EXPORT.matcher(Files.readString(java.resolve("module-info.java"))).results().toList()) {
        try (Stream<Path> files = Files.list(java.resolve(export.group(1).replace('.', '/')))) {
          files
              .filter(file -> file.getFileName().toString().matches("\\w+\\.java"))
              .forEach(
                  file ->
                      sources.add(
                          new Source(
                              file,
                              export.group(1)
                                  + "."
                                  + file.getFileName().toString().replace(".java", ""))));
        }
      }
    }
    sources.sort(Comparator.comparing(Source::className));
    return sources;
  }

  private static List<Class<?>> exportedClasses() throws IOException, ClassNotFoundException {
    var classes = new ArrayList<Class<?>>();
    for (Source source : exportedSources()) {
      collect(Class.forName(source.className, false, ApiTest.class.getClassLoader()), classes);
    }
    return classes;
  }

  private static void collect(Class<?> type, List<Class<?>> classes) {
    if (isVisible(type.getModifiers())) {
      classes.add(type);
      Stream.of(type.getDeclaredClasses())
          .sorted(Comparator.comparing(Class::getName))
          .forEach(inner -> collect(inner, classes));
    }
  }

  private static boolean isVisible(int modifiers) {
    return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
  }

  private static Stream<String> members(Class<?> type) {
    return Stream.of(
            Stream.of(type.getDeclaredFields())
                .filter(field -> isVisible(field.getModifiers()))
                .map(field -> field.toGenericString() + constantOf(field)),
            Stream.of(type.getDeclaredConstructors())
                .filter(each -> isVisible(each.getModifiers()))
                .map(ApiTest::signature),
            Stream.of(type.getDeclaredMethods())
                .filter(each -> isVisible(each.getModifiers()) && !each.isSynthetic())
                .map(ApiTest::signature))
        .flatMap(Function.identity())
        .map(
            member ->
                member
                    .replaceAll(Pattern.quote(type.getName()) + "\\.(?=\\w)", "")
                    .replace("synchronized ", ""));
  }

  /** Callers have a constant compiled into them. */
  private static String constantOf(Field field) {
    try {
      return field.getType().isPrimitive() && Modifier.isStatic(field.getModifiers())
          ? " = " + field.get(null)
          : "";
    } catch (IllegalAccessException e) {
      throw new LinkageError(field + " cannot be read", e);
    }
  }

  /** Kotlin's callers depend on what may be null, too. */
  private static String signature(Executable member) {
    String plain = member.toGenericString();
    AnnotatedType[] parameters = member.getAnnotatedParameterTypes();
    String nullable =
        Stream.concat(
                Stream.of("result")
                    .filter(
                        _ -> member.getAnnotatedReturnType().isAnnotationPresent(Nullable.class)),
                IntStream.range(0, parameters.length)
                    .filter(i -> parameters[i].isAnnotationPresent(Nullable.class))
                    .mapToObj(i -> "#" + (i + 1)))
            .collect(Collectors.joining(" "));
    return (member.isVarArgs() ? plain.replace("[])", "...)") : plain)
        + (nullable.isEmpty() ? "" : ", nullable: " + nullable);
  }

  private static String describe(Class<?> type) {
    String supertypes =
        Stream.concat(
                Stream.ofNullable(type.getGenericSuperclass()),
                Stream.of(type.getGenericInterfaces()))
            .filter(each -> !each.equals(Object.class))
            .map(Type::getTypeName)
            .map(name -> "  is " + name + "\n")
            .collect(Collectors.joining());
    return type.toGenericString()
        + "\n"
        + unqualified(supertypes)
        + members(type)
            .map(member -> "  " + unqualified(member).replaceFirst("^public ", "") + "\n")
            .sorted()
            .collect(Collectors.joining());
  }

  private static String unqualified(String text) {
    return QUALIFIER.matcher(text).replaceAll("");
  }

  @Test
  void theListingIsUpToDate() throws Exception {
    String listing =
        exportedClasses().stream().map(ApiTest::describe).collect(Collectors.joining("\n"));
    if (Boolean.getBoolean("hadron.test.regenerate")) {
      Files.writeString(LISTING, listing);
    }
    assertLinesMatch(
        Files.readString(LISTING).lines().map(Pattern::quote),
        listing.lines(),
        "If the change is meant, run this test with -Dhadron.test.regenerate=true");
  }

  @Test
  void noMemberNamesAnInternalType() throws Exception {
    assertEquals(
        List.of(),
        exportedClasses().stream()
            .flatMap(ApiTest::members)
            .filter(member -> member.contains(".internal."))
            .toList());
  }

  @Test
  void allOfItHasJavadoc() throws IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    var bare = new ArrayList<String>();
    try (var files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8)) {
      var task =
          (JavacTask)
              compiler.getTask(
                  null,
                  files,
                  null,
                  List.of("-proc:none"),
                  null,
                  files.getJavaFileObjectsFromPaths(
                      exportedSources().stream().map(Source::file).toList()));
      for (CompilationUnitTree unit : task.parse()) {
        unit.getTypeDecls()
            .forEach(
                type ->
                    findBare(Trees.instance(task), new TreePath(new TreePath(unit), type), bare));
      }
    }
    assertEquals(List.of(), bare);
  }

  private static void findBare(Trees trees, TreePath path, List<String> bare) {
    Tree tree = path.getLeaf();
    ModifiersTree modifiers =
        switch (tree) {
          case ClassTree type -> type.getModifiers();
          case MethodTree method -> method.getModifiers();
          case VariableTree field -> field.getModifiers();
          default -> null;
        };
    if (modifiers == null || modifiers.getAnnotations().toString().contains("@Override")) {
      return;
    }
    String flags = modifiers.getFlags().toString();
    boolean isInInterface =
        Set.of(Tree.Kind.INTERFACE, Tree.Kind.ANNOTATION_TYPE)
            .contains(path.getParentPath().getLeaf().getKind());
    if (flags.contains("public")
        || flags.contains("protected")
        || (isInInterface && !flags.contains("private"))) {
      if (trees.getDocComment(path) == null) {
        bare.add(
            path.getCompilationUnit().getSourceFile().getName()
                + ": "
                + tree.toString().strip().lines().findFirst().orElse(""));
      }
      if (tree instanceof ClassTree type) {
        type.getMembers().forEach(member -> findBare(trees, new TreePath(path, member), bare));
      }
    }
  }
}
