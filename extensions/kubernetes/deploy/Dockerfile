# Untested: the project's CI has no container engine. From the top folder, after "mvn package":
#   docker build -f extensions/kubernetes/deploy/Dockerfile -t registry.example/stowage:0.1.0 extensions/cli/target
FROM eclipse-temurin:17-jre
COPY stowage.jar /opt/stowage/stowage.jar
USER 65532:65532
ENTRYPOINT ["java", "-XX:+UseSerialGC", "-XX:MaxRAMPercentage=70", "-XX:+ExitOnOutOfMemoryError", "-XX:-UsePerfData", "-jar", "/opt/stowage/stowage.jar"]
