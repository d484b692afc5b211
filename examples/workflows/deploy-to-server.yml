# Copies one module's folder, at the approved commit, to a Linux server over SSH, and then
# switches the link $DEPLOY_PATH/site/<module> to it. Until that switch the old version is live.
#
# The environment "production" holds:
#   secret     DEPLOY_SSH_KEY      the private key
#   variables  DEPLOY_KNOWN_HOSTS  the server's line from known_hosts
#              DEPLOY_SERVER       deploy@example.com, or ssh://deploy@example.com:2222
#              DEPLOY_PATH         such as /srv/guanghu; the web server's root is its site/
name: Deploy to the server
# Guanghu finds the run again by the request_id in its name.
run-name: 发布 ${{ inputs.module }} · 授权 ${{ inputs.approved_by }} · ${{ inputs.request_id }}

on:
  workflow_dispatch:
    inputs:
      module:
        description: The module's folder
        required: true
      deploy_id:
        description: The number of the release
        required: true
      approved_by:
        description: Who approved it
        required: true
      target:
        description: Always production
        required: true
      commit:
        description: The full id of the approved commit
        required: true
      request_id:
        description: Guanghu's id for this deploy
        required: true
      output:
        description: The folder within the module that holds its site, if it names one
        default: ""

permissions:
  contents: read

# There is no concurrency group, since a group cancels runs that wait.
# Guanghu runs one deploy at a time for each module.
jobs:
  publish:
    runs-on: ubuntu-latest
    timeout-minutes: 12
    environment: production
    defaults:
      run:
        shell: bash
    env:
      MODULE: ${{ inputs.module }}
      DEPLOY_ID: ${{ inputs.deploy_id }}
      TARGET: ${{ inputs.target }}
      COMMIT: ${{ inputs.commit }}
      OUTPUT: ${{ inputs.output }}
      REQUEST_ID: ${{ inputs.request_id }}
    steps:
      - name: Check the request
        run: |
          refuse() { echo "::error::$1"; exit 1; }
          [[ $GITHUB_RUN_ATTEMPT == 1 ]] || refuse "An approval publishes once. Ask in Guanghu."
          [[ $TARGET == production ]] || refuse "This workflow only publishes to production."
          [[ $MODULE =~ ^[A-Za-z0-9_-]+$ ]] || refuse "That is not a module's name."
          [[ $DEPLOY_ID =~ ^[0-9]+$ ]] || refuse "That is not the number of a release."
          [[ $COMMIT =~ ^[0-9a-f]{40}$ ]] || refuse "That is not the full id of a commit."

      - uses: actions/checkout@v5
        with:
          ref: ${{ inputs.commit }}
          persist-credentials: false

      - name: Pack the folder
        run: |
          site=$(realpath -ms -- "$MODULE/$OUTPUT")
          [[ $site/ == "$PWD/$MODULE/"* && $(realpath -m -- "$site") == "$site" && -f $site/index.html ]] ||
            { echo "::error::There is no such folder, or it has no index.html."; exit 1; }
          # On the server a link could lead out of the folder.
          find "$site" \( -type l -o -name node_modules \) -prune -exec rm -rf {} +
          # Guanghu reads this to learn which version is live when a run is cut short.
          echo "$COMMIT $REQUEST_ID" > "$site/guanghu-version.txt"
          tar -czf "$RUNNER_TEMP/module.tar.gz" -C "$site" .

      - name: Upload it and switch
        env:
          SSH_KEY: ${{ secrets.DEPLOY_SSH_KEY }}
          KNOWN_HOSTS: ${{ vars.DEPLOY_KNOWN_HOSTS }}
          SERVER: ${{ vars.DEPLOY_SERVER }}
          ROOT: ${{ vars.DEPLOY_PATH }}
        run: |
          [[ $ROOT =~ ^/[A-Za-z0-9_./-]+$ ]] || { echo "::error::Set DEPLOY_PATH."; exit 1; }
          cd "$RUNNER_TEMP"
          (umask 077; echo "$SSH_KEY" > key; echo "$KNOWN_HOSTS" > known_hosts)
          version=$DEPLOY_ID-$GITHUB_RUN_ID
          # Every name below was checked above, so it is safe to expand here.
          # shellcheck disable=SC2029
          ssh -i key -o UserKnownHostsFile=known_hosts -o StrictHostKeyChecking=yes \
            -o BatchMode=yes "$SERVER" "
              set -eu
              mkdir -p $ROOT/site $ROOT/versions/$MODULE/$version
              cd $ROOT/versions/$MODULE
              tar -xzf - -C $version
              ln -sfn $ROOT/versions/$MODULE/$version .next
              mv -T .next $ROOT/site/$MODULE
              ls -t | grep -vx $version | tail -n +5 | xargs -r rm -rf || true
            " < module.tar.gz
