# Add to .gitlab-ci.yml. The variable DEFERD_IMAGE names the image that you pushed.
renders:
  image: $DEFERD_IMAGE
  script:
    - deferctl test tests/renders --junit report/junit.xml --report report
  artifacts:
    when: always
    paths: [report]
    reports:
      junit: report/junit.xml
