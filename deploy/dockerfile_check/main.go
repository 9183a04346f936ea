// Does what `docker build --check` does, for every stage, with no engine and no registry.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"runtime"

	"github.com/moby/buildkit/client/llb/sourceresolver"
	"github.com/moby/buildkit/frontend/dockerfile/dockerfile2llb"
	"github.com/moby/buildkit/frontend/dockerfile/parser"
	"github.com/opencontainers/go-digest"
)

// Stands in for the registry: every base image is empty but for its PATH.
type offline struct{}

func (offline) ResolveImageConfig(_ context.Context, name string, _ sourceresolver.Opt) (string, digest.Digest, []byte, error) {
	config := fmt.Sprintf(
		`{"os": %q, "architecture": %q, "config": {"Env": ["PATH=/usr/bin"]}, "rootfs": {"diff_ids": [%q]}}`,
		runtime.GOOS, runtime.GOARCH, digest.FromString(""))
	return name, "", []byte(config), nil
}

func main() {
	text, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	options := dockerfile2llb.ConvertOpt{MetaResolver: offline{}, AllStages: true}
	options.Warn = func(rule, _, _, message string, _ []parser.Range) {
		fmt.Printf("%s: %s\n", rule, message)
	}
	if _, _, _, _, err := dockerfile2llb.Dockerfile2LLB(context.Background(), text, options); err != nil {
		log.Fatal(err)
	}
}
