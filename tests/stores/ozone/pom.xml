<?xml version="1.0" encoding="UTF-8"?>
<!-- The jars of an Apache Ozone cluster with its S3 gateway. Nothing is built from this file. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.apache.ozone</groupId>
    <artifactId>ozone-main</artifactId>
    <version>2.2.0</version>
    <relativePath/>
  </parent>
  <groupId>cenote</groupId>
  <artifactId>ozone-cluster</artifactId>
  <dependencies>
    <dependency><groupId>org.apache.ozone</groupId><artifactId>hdds-server-scm</artifactId></dependency>
    <dependency><groupId>org.apache.ozone</groupId><artifactId>hdds-container-service</artifactId></dependency>
    <dependency><groupId>org.apache.ozone</groupId><artifactId>ozone-manager</artifactId></dependency>
    <dependency><groupId>org.apache.ozone</groupId><artifactId>ozone-s3gateway</artifactId></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-reload4j</artifactId></dependency>
  </dependencies>
</project>
