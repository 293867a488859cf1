<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, so that importing it fixes no versions but Millrace's own. -->
  <groupId>io.millrace</groupId>
  <artifactId>millrace-bom</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <description>The versions of Millrace's libraries.</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.millrace</groupId>
        <artifactId>millrace-engine</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.millrace</groupId>
        <artifactId>millrace-video</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.millrace</groupId>
        <artifactId>millrace-operators</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.millrace</groupId>
        <artifactId>millrace-tasks</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.millrace</groupId>
        <artifactId>millrace-jobs</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.millrace</groupId>
        <artifactId>millrace-sql</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.millrace</groupId>
        <artifactId>millrace-local</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>
</project>
