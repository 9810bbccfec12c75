package terminal

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

// A Roster follows a folder's terminals: those that it starts, and those that it
// discovers. Any goroutine may call its methods.
type Roster struct {
	Folder
	changed func()

	mu        sync.Mutex
	infos     map[string]Info
	followers map[string]*follower
}

// NewRoster calls changed after each change, until it is released.
func NewRoster(folder Folder, changed func()) *Roster {
	r := &Roster{Folder: folder, changed: changed, infos: map[string]Info{}, followers: map[string]*follower{}}
	r.Discover()
	return r
}

// Discover follows the terminals that were started elsewhere.
func (r *Roster) Discover() {
	var finding sync.WaitGroup
	for _, id := range r.IDs() {
		if _, known := r.Get(id); !known {
			finding.Go(func() { _ = r.add(id) }) // a killed holder's socket leads nowhere
		}
	}
	finding.Wait()
}

// KeepDiscovering does that each second, until ctx ends.
func (r *Roster) KeepDiscovering(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
			r.Discover()
		}
	}
}

func (r *Roster) add(id string) error {
	info, follower, err := r.follow(id)
	if err != nil {
		return err
	}
	var known bool
	r.change(func() {
		if known = r.followers[id] != nil; !known {
			r.infos[id], r.followers[id] = info, follower
		}
	})
	if known { // it was discovered while it was being started
		return follower.Close()
	}
	go func() {
		defer follower.Close()
		defer r.forget(id)
		for info, err := follower.Next(); err == nil; info, err = follower.Next() {
			r.change(func() {
				if r.followers[id] != nil {
					r.infos[id] = info
				}
			})
		}
	}()
	return nil
}

func (r *Roster) forget(id string) {
	r.change(func() {
		delete(r.infos, id)
		delete(r.followers, id)
	})
}

func (r *Roster) change(edit func()) {
	r.mu.Lock()
	edit()
	r.mu.Unlock()
	r.changed()
}

// Start is [Folder.Start]. When it returns, the terminal is listed.
func (r *Roster) Start(spec Spec) (string, error) {
	id, err := r.Folder.Start(spec)
	if err != nil {
		return "", err
	}
	return id, r.add(id)
}

// Close is [Folder.Close]. When it returns, the terminal is not listed.
func (r *Roster) Close(id string) error {
	err := r.Folder.Close(id)
	if err == nil {
		r.forget(id)
	}
	return err
}

// List is [Folder.List], and asks no holder.
func (r *Roster) List() []Info {
	r.mu.Lock()
	defer r.mu.Unlock()
	list := slices.AppendSeq([]Info{}, maps.Values(r.infos))
	slices.SortFunc(list, byAge)
	return list
}

// Get returns one of the list.
func (r *Roster) Get(id string) (info Info, found bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	info, found = r.infos[id]
	return info, found
}

// Release stops following. The terminals go on.
func (r *Roster) Release() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, follower := range r.followers {
		follower.Close()
	}
}
