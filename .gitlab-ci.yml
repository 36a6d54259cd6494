include:
  - local: scripts/ci/gitlab.yml

variables:
  GRANTFENCE_HOME: $CI_PROJECT_DIR
  GRANTFENCE_BUILD: /tmp/grantfence-build
  GRANTFENCE_CONFIG: .ci/grantfence.yml
