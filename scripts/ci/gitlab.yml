# Jobs for GitLab CI: docs/nightly.md. Include this file, and set GRANTFENCE_REPOSITORY and
# GRANTFENCE_COMMIT to where grantfence comes from, or GRANTFENCE_HOME to a checkout of it.

.grantfence:
  image: debian:12
  stage: test
  before_script:
    - apt-get update -qq && apt-get install -y -qq --no-install-recommends ca-certificates git gpg
    - |
      if [ -z "${GRANTFENCE_HOME:-}" ]; then
        export GRANTFENCE_HOME=/tmp/grantfence
        git clone --quiet --no-checkout "${GRANTFENCE_REPOSITORY:?}" "$GRANTFENCE_HOME"
        git -C "$GRANTFENCE_HOME" checkout --quiet "${GRANTFENCE_COMMIT:?}"
      fi

.grantfence-night:
  extends: .grantfence
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  cache:
    key: grantfence-night
    paths: [grantfence-ci/night]
    when: always

grantfence-check:
  extends: .grantfence
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - '"$GRANTFENCE_HOME/scripts/ci/check"'
  artifacts:
    when: always
    paths: [grantfence-ci/reports]
    reports:
      junit: grantfence-ci/reports/junit.xml

grantfence-shard:
  extends: .grantfence-night
  parallel: 4
  timeout: 90 minutes
  # Its status travels in its archive, and fails grantfence-gather.
  allow_failure: true
  cache:
    policy: pull
  script:
    - '"$GRANTFENCE_HOME/scripts/ci/shard" "$CI_NODE_INDEX" --time "${GRANTFENCE_SHARD_TIME:-3600}"'
  artifacts:
    when: always
    access: developer
    expire_in: 7 days
    paths: [grantfence-ci/shards]

grantfence-gather:
  extends: .grantfence-night
  needs: [grantfence-shard]
  resource_group: grantfence-night
  script:
    - '"$GRANTFENCE_HOME/scripts/ci/gather" "${GRANTFENCE_SHARDS:-4}" --time 300'
  artifacts:
    when: always
    access: developer
    paths: [grantfence-ci/night, grantfence-ci/reports]
