package typist

import "os"

// A feeder is the agent's standard input. It never makes the typist wait for the agent to read.
type feeder struct {
	agents, ours *os.File
	queue        chan *stroke
	closed       chan struct{}
}

func newFeeder(strokes int) (*feeder, error) {
	agents, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	f := &feeder{agents, ours, make(chan *stroke, strokes), make(chan struct{})}
	go f.run()
	return f, nil
}

func (f *feeder) run() {
	defer f.ours.Close()
	for {
		select {
		case k := <-f.queue:
			if _, err := f.ours.Write(k.data); err != nil || k.ends {
				return
			}
		case <-f.closed:
			return
		}
	}
}

func (f *feeder) close() {
	if f != nil {
		close(f.closed)
		_ = f.ours.Close()
		_ = f.agents.Close()
	}
}
